package main

type evalSituationsCmd struct{}
