package main

type ingestCmd struct{}
