package analysis

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/hearth/hearth/kernels/timeline"
)

// Schema is the version of the artifact format.
const Schema = 1

// Header is the part of an artifact that every analysis has.
type Header struct {
	Schema    int           `json:"schema"`
	Household string        `json:"household"`
	Analysis  Name          `json:"analysis"`
	Timezone  string        `json:"timezone"`
	From      timeline.Date `json:"from"`
	To        timeline.Date `json:"to"`
	Notes     []string      `json:"notes,omitempty"`
	Input     []Source      `json:"input"`
}

// Source says how one channel was read, over its whole history.
type Source struct {
	Channel   string        `json:"channel"`
	Kind      timeline.Kind `json:"kind"`
	Threshold float64       `json:"threshold,omitempty"`
	Rows      int           `json:"rows"`
	Uses      int           `json:"uses"`
}

// Artifact is one analysis of one household. Its JSON is one object with the fields of both parts.
type Artifact struct {
	Header
	Result Result
}

// MarshalJSON returns the document that is stored and printed. Calling it directly saves the
// second pass that json.Marshal makes over it.
func (a *Artifact) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(a.Header)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(a.Result)
	if err != nil {
		return nil, err
	}
	// The header's closing brace and the result's opening one give way to a comma.
	return slices.Concat(head[:len(head)-1], []byte{','}, body[1:]), nil
}

// UnmarshalJSON reads a stored artifact.
func (a *Artifact) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &a.Header); err != nil {
		return err
	}
	if a.Schema != Schema {
		return fmt.Errorf("the artifact has schema %d and this hearth reads %d: upgrade hearth", a.Schema, Schema)
	}
	kind, err := lookup(a.Analysis)
	if err != nil {
		return err
	}
	a.Result = kind.empty()
	return json.Unmarshal(text, a.Result)
}
