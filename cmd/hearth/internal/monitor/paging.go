package monitor

import (
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
)

// pager is the part of a list that a request asks for with ?page=.
type pager struct {
	Number, size int
	more         bool
	url          url.URL
}

func newPager(r *http.Request, size int) (*pager, error) {
	p := &pager{Number: 1, size: size, url: url.URL{Path: r.URL.Path, RawQuery: r.URL.RawQuery}}
	if text := r.URL.Query().Get("page"); text != "" {
		number, err := strconv.ParseUint(text, 10, 20)
		if err != nil || number == 0 {
			return nil, refused{http.StatusBadRequest, fmt.Sprintf("page %q is not a number from 1 to a million", text)}
		}
		p.Number = int(number)
	}
	return p, nil
}

func (p *pager) end() int { return p.Number * p.size }

// cut returns the page's part of a list.
func cut[T any](p *pager, list []T) []T {
	p.more = len(list) > p.end()
	return append([]T{}, list[min(p.end()-p.size, len(list)):min(p.end(), len(list))]...)
}

// take returns the page's part of those in a stream that are wanted, and reads no further.
func take[T any](p *pager, stream iter.Seq2[T, error], wanted func(T) bool) ([]T, error) {
	list, seen := []T{}, 0
	for item, err := range stream {
		if err != nil {
			return nil, err
		}
		if wanted != nil && !wanted(item) {
			continue
		}
		if seen++; seen > p.end() {
			p.more = true
			break
		} else if seen > p.end()-p.size {
			list = append(list, item)
		}
	}
	return list, nil
}

// Previous returns the address of the page before, or "".
func (p *pager) Previous() string {
	if p.Number == 1 {
		return ""
	}
	return p.link(p.Number - 1)
}

// Next returns the address of the page after, or "".
func (p *pager) Next() string {
	if !p.more {
		return ""
	}
	return p.link(p.Number + 1)
}

func (p *pager) link(number int) string {
	query := p.url.Query()
	query.Del("token")
	query.Set("page", strconv.Itoa(number))
	return (&url.URL{Path: p.url.Path, RawQuery: query.Encode()}).String()
}
