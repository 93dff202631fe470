package main

type monitorCmd struct{}
