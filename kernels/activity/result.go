package activity

import (
	"time"

	"github.com/hearth/hearth/kernels/timeline"
)

// Result is the analysis's part of an artifact.
type Result struct {
	// Activities are what was recognised on the window's days without labels, by start. They do
	// not overlap, and may cross midnight. Time between them is idle or has no data.
	Activities []Span `json:"activities"`
	// Reason says why Activities is empty.
	Reason string `json:"reason,omitempty"`
	// Totals sum up each activity that the labels name, the longest first.
	Totals []Total `json:"totals"`
	// LabelledDays are the days that were learned from, of any age.
	LabelledDays []timeline.Dates `json:"labelled_days"`
	// RecognisedDays are the days that Activities covers.
	RecognisedDays []timeline.Dates `json:"recognised_days"`
	// Model is absent when nothing was learned.
	Model *Model `json:"model,omitempty"`
}

// Span is one stretch of an activity. End is the first moment after it.
type Span struct {
	Start    time.Time `json:"start"`
	End      time.Time `json:"end"`
	Activity string    `json:"activity"`
}

// Total is how much of one activity there was.
type Total struct {
	Activity        string  `json:"activity"`
	Times           int     `json:"times"`            // spans in Activities
	Minutes         float64 `json:"minutes"`          // their length
	LabelledMinutes float64 `json:"labelled_minutes"` // on the labelled days
}

// Model describes the classifier that was trained.
type Model struct {
	Kernel         string  `json:"kernel"`
	Cost           float64 `json:"cost"`
	Gamma          float64 `json:"gamma,omitempty"`
	Features       string  `json:"features"`
	SliceSeconds   int     `json:"slice_seconds"`
	Sensors        int     `json:"sensors"`
	Rows           int     `json:"rows"` // distinct rows that it was trained on
	SupportVectors int     `json:"support_vectors"`
}
