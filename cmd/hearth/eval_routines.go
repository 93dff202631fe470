package main

type evalRoutinesCmd struct{}
