package main

type settingsCmd struct{}
