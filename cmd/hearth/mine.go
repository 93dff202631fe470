package main

type mineCmd struct{}
