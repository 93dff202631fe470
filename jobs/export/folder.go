package export

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/table"
	"github.com/hearth/hearth/storage/bucket"
)

const (
	generator = "hearth"
	schema    = 1

	manifestKey = "manifest.json"
	// While tables are being replaced there is no manifest. This then names the files that are
	// ours, so that the export after a crash may replace them.
	pendingKey = "_pending.json"
)

// Manifest describes an export. It is written last: tables with no manifest beside them may come
// from two exports.
type Manifest struct {
	Generator  string    `json:"generator"`
	Schema     int       `json:"schema"`
	Created    time.Time `json:"created"`
	Format     Format    `json:"format"`
	Run        string    `json:"run,omitempty"`
	Households int       `json:"households"`
	Unreadable int       `json:"unreadable"` // households that lack an artifact's rows
	Tables     []Table   `json:"tables"`
}

// Table is one file of an export.
type Table struct {
	Name    string   `json:"name"`
	File    string   `json:"file"`
	Rows    int64    `json:"rows"`
	Bytes   int64    `json:"bytes"`
	SHA256  string   `json:"sha256"`
	Columns []Column `json:"columns"`
}

// Column is one column of a table.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

var typeNames = [...]string{
	table.Text: "text", table.Integer: "integer", table.Number: "number", table.Date: "date", table.Time: "timestamp",
}

// folder is an export on its way to its destination. No file shows there before publish.
type folder struct {
	dest    bucket.Bucket
	format  Format
	earlier []Table // what exports before this one left
	files   map[string]*file
}

func openFolder(ctx context.Context, dest bucket.Bucket, format Format) (*folder, error) {
	f := &folder{dest: dest, format: format, files: map[string]*file{}}
	for _, key := range []string{manifestKey, pendingKey} {
		text, _, err := bucket.Get(ctx, dest, key)
		if errors.Is(err, bucket.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		var earlier Manifest
		if json.Unmarshal(text, &earlier) != nil || earlier.Generator != generator {
			return nil, f.foreign(key)
		}
		f.earlier = append(f.earlier, earlier.Tables...)
	}
	return f, nil
}

func (f *folder) foreign(key string) error {
	return fmt.Errorf("%s is not from an export and would be replaced: move it, or export to another folder", bucket.Path(f.dest, key))
}

func lists(tables []Table, key string) bool {
	return slices.ContainsFunc(tables, func(t Table) bool { return t.File == key })
}

// write adds one household's rows, and starts the file of each table that is new.
func (f *folder) write(ctx context.Context, tables []table.Table, household string) error {
	for _, t := range tables {
		file := f.files[t.Name]
		if file == nil {
			key := t.Name + "." + string(f.format)
			if _, err := f.dest.Stat(ctx, key); err == nil && !lists(f.earlier, key) {
				return f.foreign(key)
			} else if err != nil && !errors.Is(err, bucket.ErrNotFound) {
				return err
			}
			file = f.start(ctx, key, t)
			f.files[t.Name] = file
		}
		file.Rows += int64(len(t.Rows))
		if err := file.encoder.write(household, t.Rows); err != nil {
			return err
		}
	}
	return nil
}

// file is a table that streams to the destination.
type file struct {
	Table
	encoder  encoder
	buffer   *bufio.Writer
	pipe     *io.PipeWriter
	hash     hash.Hash
	uploaded chan error // closed after its one value
}

func (f *folder) start(ctx context.Context, key string, t table.Table) *file {
	reader, writer := io.Pipe()
	out := &file{Table: Table{Name: t.Name, File: key}, pipe: writer, hash: sha256.New(), uploaded: make(chan error, 1)}
	go func() {
		err := f.dest.Upload(ctx, key, io.TeeReader(reader, out))
		_ = reader.CloseWithError(err) // so that a writer learns why
		out.uploaded <- err
		close(out.uploaded)
	}()
	columns := append([]table.Column{{Name: "household", Type: table.Text}}, t.Columns...)
	for _, c := range columns {
		out.Columns = append(out.Columns, Column{c.Name, typeNames[c.Type]})
	}
	out.buffer = bufio.NewWriterSize(writer, 256<<10)
	if f.format == CSV {
		out.encoder = newCSVEncoder(out.buffer, columns)
	} else {
		out.encoder = newParquetEncoder(out.buffer, t.Name, columns)
	}
	return out
}

// Write measures the bytes as the upload takes them.
func (f *file) Write(b []byte) (int, error) {
	f.Bytes += int64(len(b))
	return f.hash.Write(b)
}

// publish completes the files, removes what an earlier export had beyond them, and writes the manifest.
func (f *folder) publish(ctx context.Context, manifest *Manifest) error {
	names := slices.Sorted(maps.Keys(f.files))
	pending := Manifest{Generator: generator, Schema: schema}
	for _, name := range names {
		file := f.files[name]
		if err := errors.Join(file.encoder.close(), file.buffer.Flush()); err != nil {
			return err
		}
		pending.Tables = append(pending.Tables, Table{File: file.File})
	}
	for _, t := range f.earlier {
		if !lists(pending.Tables, t.File) {
			pending.Tables = append(pending.Tables, Table{File: t.File})
		}
	}
	if err := f.put(ctx, pendingKey, &pending); err != nil {
		return err
	}
	if err := f.dest.Delete(ctx, manifestKey); err != nil {
		return err
	}
	for _, file := range f.files {
		_ = file.pipe.Close() // never fails
	}
	for _, name := range names {
		file := f.files[name]
		if err := <-file.uploaded; err != nil {
			return err
		}
		file.SHA256 = hex.EncodeToString(file.hash.Sum(nil))
		manifest.Tables = append(manifest.Tables, file.Table)
	}
	for _, stale := range pending.Tables[len(names):] {
		if err := f.dest.Delete(ctx, stale.File); err != nil {
			return err
		}
	}
	if err := f.put(ctx, manifestKey, manifest); err != nil {
		return err
	}
	return f.dest.Delete(ctx, pendingKey)
}

func (f *folder) put(ctx context.Context, key string, manifest *Manifest) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err == nil {
		_, err = f.dest.Put(ctx, key, append(text, '\n'), bucket.Always())
	}
	return err
}

// abandon stops the uploads that are not complete, which then leave nothing behind.
func (f *folder) abandon() {
	for _, file := range f.files {
		_ = file.pipe.CloseWithError(errors.New("the export was abandoned"))
		<-file.uploaded
	}
}
