package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range newParser(t.Context()).Model.Leaves(true) {
		call := "hearth " + command.Name
		if command.Parent.Type == kong.CommandNode {
			call = "hearth " + command.Parent.Name
		}
		if !strings.Contains(command.Detail, call) {
			t.Errorf("the help of %q shows no example", command.Path())
		}
	}
}
