package main

type synthCmd struct{}
