package main

type workerCmd struct{}
