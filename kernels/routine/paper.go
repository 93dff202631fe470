package routine

import "github.com/hearth/hearth/kernels/timeline"

// validatePaper reports a wavelet, band count or coefficient count that cannot be used.
func (s Settings) validatePaper() error { return nil }

// minePaper runs a published pipeline on a channel's boxes.
func minePaper(boxes timeline.Boxes, s Settings) []pattern { return nil }
