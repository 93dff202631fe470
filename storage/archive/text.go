package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hearth/hearth/storage/spill"
)

// blockBytes is how much text is parsed at a time. A block holds whole records.
const blockBytes = maxLineBytes

var blocks = sync.Pool{New: func() any { return new([blockBytes]byte) }}

// view returns b as a string without copying it. Cells are views of a block, so whatever outlives
// the block must be cloned.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// textFormat is one way to split text into rows.
type textFormat struct {
	name   string
	schema *schema
	skip   int // bytes before the first row
	// cut returns the length of the whole records at the start of text.
	cut func(text string) int
	// begin returns the parser for one pass. It gets blocks side by side, unless serial is set.
	begin  func() blockParser
	serial bool
}

// blockParser gives a block's rows to a builder, and advances its line past them.
type blockParser func(b *builder, text string, last bool)

// readText finds the format from the first block, and reads the rows.
func (s *scan) readText(magic string, text io.Reader) error {
	if magic != "" && magic[0] >= utf8.RuneSelf { // plain ASCII is spared the copying
		text = transform.NewReader(bufio.NewReaderSize(text, 64<<10), unicode.BOMOverride(transform.Nop))
	}
	block := blocks.Get().(*[blockBytes]byte)
	defer blocks.Put(block)
	n, ended, err := fill(text, block[:])
	if err != nil {
		return err
	}
	if !ended {
		done, err := s.opts.Budget.admitLargeFile(s.ctx)
		if err != nil {
			return err
		}
		defer done()
	}
	head := block[:n]
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		text = returnsToFeeds{text}
		feedLines(head)
	}
	format, err := s.sniff(view(head), ended)
	if errors.Is(err, errEmpty) {
		s.report.Layouts = []Layout{{File: s.source.Name, Files: 1, Format: "empty"}}
		return nil
	} else if err != nil {
		return err
	}

	firstLine := 1 + int64(bytes.Count(head[:format.skip], []byte("\n")))
	body := io.Reader(bytes.NewReader(head[format.skip:]))
	if !ended {
		body = io.MultiReader(body, text)
	}
	seen := spill.Spool{Limit: spoolMemory}
	defer seen.Close()
	return s.readTable(table{format.name, format.schema, func(again bool, take func(*batch) error) error {
		if again {
			return s.parseBlocks(io.TeeReader(body, &seen), format, firstLine, take)
		}
		return s.parseBlocks(io.MultiReader(seen.Contents(), body), format, firstLine, take)
	}})
}

// errEmpty is no fault: writers that split their output leave empty parts.
var errEmpty = errors.New("no rows")

// sniff finds the format of the text that begins with head.
func (s *scan) sniff(head string, ended bool) (*textFormat, error) {
	if ended && trim(head) == "" {
		return nil, errEmpty
	}
	if start, ok := jsonStart(head); ok {
		return s.sniffJSON(head, start, ended)
	}
	if !ended {
		if head = head[:cutLines(head)]; head == "" {
			return nil, s.fault(1, errLongLine)
		}
	}
	h := findHeader(head, s.opts.Map)
	if h.known == 0 && len(s.opts.Map) == 0 {
		if format, err := s.sniffCASAS(head); format != nil || err != nil {
			return format, err
		}
	}
	if h.known == 0 && strings.Contains(head[:min(len(head), 512)], "\x00") {
		return nil, s.fault(0, errors.New("the file is not Parquet, nor text in UTF-8 or in UTF-16 with a byte-order mark"))
	}
	return s.delimitedFormat(head, h)
}

// parseBlocks parses text on all cores, and gives take the batches in order.
func (s *scan) parseBlocks(text io.Reader, format *textFormat, lineNumber int64, take func(*batch) error) error {
	parsing := line{budget: s.opts.Budget}
	defer parsing.abandon()
	parse := format.begin()
	var rest []byte // the start of a record that the last block could not hold
	for read := 0; ; read++ {
		// Emptying the pool takes as long as parsing twenty blocks. A long file can afford their memory.
		parsing.spare = min(20, max(0, read-256))
		if err := s.ctx.Err(); err != nil {
			return err
		}
		block := blocks.Get().(*[blockBytes]byte)
		kept := copy(block[:], rest)
		n, last, err := fill(text, block[kept:])
		if err != nil {
			return err
		}
		records := view(block[:kept+n])
		if !last {
			records = records[:format.cut(records)]
			rest = append(rest[:0], block[len(records):]...)
		}
		if err := parsing.reserve(s.ctx, format.schema.textCost(len(records))); err != nil {
			return err
		}
		job := func() func() error {
			b := s.newBuilder(format.schema)
			parse(b, records, last)
			parsed := b.finish(last)
			blocks.Put(block)
			return func() error { return s.deliver(parsed, &lineNumber, take) }
		}
		switch {
		case last || format.serial && records != "":
			err = parsing.runHere(job) // which spares a small file any goroutine
		case records != "":
			err = parsing.start(job)
		default:
			if err = parsing.finish(); err == nil {
				err = s.fault(lineNumber, errLongLine)
			}
		}
		if err != nil || last {
			return err
		}
	}
}

// cutLines is the cut of formats with a record on each line.
func cutLines(text string) int { return strings.LastIndexByte(text, '\n') + 1 }

// returnsToFeeds reads text whose lines end in a bare carriage return.
type returnsToFeeds struct{ text io.Reader }

func (r returnsToFeeds) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	feedLines(p[:n])
	return n, err
}

func feedLines(text []byte) {
	for i, c := range text {
		if c == '\r' {
			text[i] = '\n'
		}
	}
}

// sample keeps some rows from all over a file's first block, for choosing its columns.
type sample struct {
	rows        [][]string
	seen, cells int
}

const (
	sampleCells = 1 << 19
	sampleFirst = 64
	sampleEvery = 31 // a prime, so as not to fall in step with the rows
)

func (s *sample) offer(cells []string) {
	if s.seen++; s.cells < sampleCells && (s.seen <= sampleFirst || s.seen%sampleEvery == 0) {
		s.cells += len(cells)
		s.rows = append(s.rows, append([]string(nil), cells...))
	}
}
