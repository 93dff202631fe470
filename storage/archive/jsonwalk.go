package archive

import (
	"encoding/json"
	"errors"
	"strings"
)

var errBadJSON = errors.New("the JSON is damaged or cut off")

// walker flattens JSON objects into dotted paths and the text of their values. encoding/json would
// allocate for every field, so it is left the strings that have escapes.
type walker struct {
	text  string
	at    int
	lines int64 // line ends passed
	path  []byte
	// visit gets each value that is not an object or array; null is empty. path is soon overwritten.
	visit func(path, value string)
	list  int // where the first array of objects within a record begins, or 0
}

// peek skips white space, and returns the next byte, or 0 at the end.
func (w *walker) peek() byte {
	for ; w.at < len(w.text); w.at++ {
		switch c := w.text[w.at]; c {
		case '\n':
			w.lines++
		case ' ', '\t', '\r':
		default:
			return c
		}
	}
	return 0
}

// record walks the object that comes next.
func (w *walker) record() error {
	w.path = w.path[:0]
	return w.object(1, true)
}

// object walks an object from its brace. Within arrays nothing is visited.
func (w *walker) object(depth int, visited bool) error {
	prefix := len(w.path)
	for w.at++; w.peek() == '"'; w.at++ {
		key, ok := w.quoted()
		if !ok || w.peek() != ':' {
			return errBadJSON
		}
		w.at++
		if prefix > 0 {
			w.path = append(append(w.path[:prefix], '.'), key...)
			key = view(w.path)
		}
		if err := w.value(key, depth, visited); err != nil {
			return err
		}
		if w.path = w.path[:prefix]; w.peek() != ',' {
			break
		}
	}
	return w.expect('}')
}

func (w *walker) array(depth int) error {
	start := w.at
	if w.at++; w.peek() == '{' && w.list == 0 {
		w.list = start
	}
	for ; w.peek() != ']'; w.at++ {
		if err := w.value("", depth, false); err != nil {
			return err
		}
		if w.peek() != ',' {
			break
		}
	}
	return w.expect(']')
}

func (w *walker) expect(closing byte) error {
	if w.peek() != closing {
		return errBadJSON
	}
	w.at++
	return nil
}

func (w *walker) value(path string, depth int, visited bool) error {
	var value string
	switch first := w.peek(); {
	case (first == '{' || first == '[') && depth == maxJSONDepth:
		return errDeepJSON
	case first == '{':
		w.path = append(w.path[:0], path...)
		return w.object(depth+1, visited)
	case first == '[':
		kept := string(w.path)
		err := w.array(depth + 1)
		w.path = append(w.path[:0], kept...)
		return err
	case first == '"':
		var ok bool
		if value, ok = w.quoted(); !ok {
			return errBadJSON
		}
	default: // a number, true, false or null; or NaN, which Python writes
		start := w.at
		for w.at < len(w.text) && (isDigit(w.text[w.at]) || isLetter(w.text[w.at]) || w.text[w.at]-'-' <= 1 || w.text[w.at] == '+') {
			w.at++
		}
		if value = w.text[start:w.at]; value == "" {
			return errBadJSON
		} else if value == "null" || value == "NaN" {
			value = ""
		}
	}
	if visited {
		w.visit(path, value)
	}
	return nil
}

// quoted reads a string from its opening quote.
func (w *walker) quoted() (string, bool) {
	text, start, escaped := w.text, w.at, false
	for i := start + 1; i < len(text); i++ {
		switch c := text[i]; {
		case c > '"' && c != '\\':
		case c == '"':
			if w.at = i + 1; !escaped {
				return text[start+1 : i], true
			}
			var plain string
			err := json.Unmarshal([]byte(text[start:w.at]), &plain)
			return plain, err == nil
		case c == '\\':
			escaped = true
			i++
		case c == '\n':
			return "", false
		}
	}
	return "", false
}

// cutRecords is the cut of JSON that is not a record to a line: after the last outermost object.
func cutRecords(text string) (end int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c < '\\':
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				end = i + 1
			}
		}
	}
	return end
}

// jsonStart reports whether text is JSON, and where that begins below any comment or code fence.
func jsonStart(text string) (start int, ok bool) {
	for line := range strings.Lines(text) {
		if t := strings.TrimSpace(line); t != "" && !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "```") && t[0] != '#' {
			break
		}
		start += len(line)
	}
	w := walker{text: text, at: start}
	first := w.peek()
	start = w.at
	w.at++
	second := w.peek()
	return start, first == '{' && (second == '"' || second == '}') || first == '[' && (second == '{' || second == '[' || second == ']')
}
