package main

type showCmd struct{}
