package monitor

type storedView struct{}
