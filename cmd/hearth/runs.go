package main

type runsCmd struct{}
