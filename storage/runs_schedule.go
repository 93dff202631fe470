package storage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hearth/hearth/storage/bucket"
)

// Schedule is what the scheduler means to do, for other processes to show.
type Schedule struct {
	Schema int       `json:"schema"`
	Cron   string    `json:"cron"`
	Zone   string    `json:"zone"`
	Next   time.Time `json:"next"`
}

func (s *Schedule) schemaOf() int { return s.Schema }

// Schedule returns the zero Schedule if no scheduler has ever run.
func (s *Store) Schedule(ctx context.Context) (schedule Schedule, err error) {
	if _, err = s.getDocument(ctx, scheduleKey, &schedule); errors.Is(err, bucket.ErrNotFound) {
		err = nil
	}
	return schedule, err
}

// PutSchedule records the schedule. If a file that is no schedule has its key, it leaves that
// alone and returns a *DataError.
func (s *Store) PutSchedule(ctx context.Context, schedule Schedule) error {
	var stored Schedule
	_, err := s.getDocument(ctx, scheduleKey, &stored)
	if err != nil && !errors.Is(err, bucket.ErrNotFound) {
		return err
	}
	if err == nil && (stored.Schema == 0 || stored.Cron == "") {
		return &DataError{fmt.Errorf("hearth did not write %s: move it out of the store", bucket.Path(s.bucket, scheduleKey))}
	}
	schedule.Schema = schema
	_, err = s.putRunFile(ctx, scheduleKey, &schedule, bucket.Always())
	return err
}
