package main

type schedulerCmd struct{}
