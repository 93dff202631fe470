package main

type predictCmd struct{}
