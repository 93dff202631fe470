package archive

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// heading is what a format knows of a table before reading it.
type heading struct {
	names  []string
	rows   [][]string // a sample
	nested bool       // names are dotted paths, whose last part may be a usual name
	fields []field    // said once for all rows
}

// chooser gives a table's columns their roles: by --map, then by name, then by content.
type chooser struct {
	heading
	scan     *scan
	schema   *schema
	keys     []string
	leaves   []string // the key of a dotted path's last part, if no other path shares it
	taken    []bool
	mapped   map[Role][]int // has a role with no columns if --map gave it none
	profiles []*profile
}

// chooseColumns returns the schema of a table. It retains nothing of h.
func (s *scan) chooseColumns(h heading) (*schema, error) {
	n := len(h.names)
	if n > maxColumns {
		return nil, errManyColumns
	}
	c := chooser{
		heading: h, scan: s, mapped: map[Role][]int{},
		keys: make([]string, n), leaves: make([]string, n), taken: make([]bool, n), profiles: make([]*profile, n),
		schema: &schema{names: make([]string, n), start: noTime, end: noTime, value: -1},
	}
	c.fields = append(slices.Clip(h.fields), folderFields(s.source.Name)...)
	shared := map[string]int{}
	for i, name := range h.names {
		name = strings.Clone(tidyWord(name))
		c.schema.names[i], c.keys[i] = name, keyOf(name)
		if dot := strings.LastIndexByte(name, '.'); h.nested && dot > 0 && !describesState(name) {
			c.leaves[i] = keyOf(name[dot+1:])
			shared[c.leaves[i]]++
		}
	}
	for i, leaf := range c.leaves {
		if shared[leaf] > 1 {
			c.leaves[i] = ""
		}
	}
	for _, step := range []func() error{c.applyMap, c.chooseTimes, c.chooseHousehold, c.chooseChannels} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for index, used := range c.schema.used() {
		if used && !utf8.ValidString(c.schema.names[index]) {
			return nil, errNotUTF8
		}
	}
	c.schema.suspects = c.chooseSuspects()
	// Some writers leave off a row's empty last cells, but never its time, channel or value.
	c.schema.leastCells = 1 + slices.Max(append([]int{c.schema.start.time, c.schema.start.date, c.schema.household, c.schema.value}, c.schema.channel...))
	return c.schema, nil
}

func (c *chooser) profile(column int) *profile {
	if c.profiles[column] == nil {
		c.profiles[column] = profileOf(c.rows, column)
	}
	return c.profiles[column]
}

// listing names the columns, for an error that asks the user to choose among them.
func (c *chooser) listing() string {
	const mostNames, mostBytes = 30, 60
	var quoted []string
	for _, name := range c.schema.names[:min(len(c.names), mostNames)] {
		quoted = append(quoted, strconv.Quote(name[:min(len(name), mostBytes)]))
	}
	if len(c.names) > mostNames {
		quoted = append(quoted, "and more")
	}
	return "the columns are " + strings.Join(quoted, ", ")
}

func (c *chooser) applyMap() error {
	for _, role := range mappable {
		name, ok := c.scan.opts.Map[role]
		if !ok {
			continue
		}
		c.mapped[role] = nil
		parts := []string{name}
		if role == Channel && c.lookup(name) < 0 {
			parts = strings.Split(name, "+")
		}
		for _, part := range parts {
			if index := c.lookup(part); index >= 0 {
				c.mapped[role], c.taken[index] = append(c.mapped[role], index), true
			} else if _, ok := c.field(role, nil); !ok && name != "" {
				return fmt.Errorf("--map %s: there is no column %q; %s", role, part, c.listing())
			}
		}
	}
	return nil
}

// lookup finds the column that the user named.
func (c *chooser) lookup(name string) int {
	if name = tidyWord(name); name == "" {
		return -1
	}
	if index := slices.Index(c.schema.names, name); index >= 0 {
		return index
	}
	return slices.IndexFunc(c.schema.names, func(other string) bool { return strings.EqualFold(other, name) })
}

// field returns what a Hive folder or the like says for a role. A time never comes from one.
func (c *chooser) field(role Role, usual []string) (field, bool) {
	if role != Household && role != Channel && role != Timezone {
		return field{}, false
	}
	if name, ok := c.scan.opts.Map[role]; ok {
		usual = []string{keyOf(name)}
	}
	for _, key := range usual {
		for _, f := range c.fields {
			if key != "" && keyOf(f.name) == key && f.value != "" {
				return field{value: strings.Clone(f.value), from: f.from}, true
			}
		}
	}
	return field{}, false
}

// fix returns the value of a role's field, if it has one, and notes where that came from.
func (c *chooser) fix(role Role, usual []string) string {
	f, ok := c.field(role, usual)
	if ok {
		c.schema.notes = append(c.schema.notes, Column{role, f.from})
	}
	return f.value
}

// anything accepts every column.
func anything(*profile) bool { return true }

// find returns the free column with the likeliest of the usual names whose cells fit, or -1.
func (c *chooser) find(usual []string, fits func(*profile) bool) int {
	for _, keys := range [][]string{c.keys, c.leaves} {
		for _, name := range usual {
			for index, key := range keys {
				if key == name && !c.taken[index] && fits(c.profile(index)) {
					return index
				}
			}
		}
	}
	return -1
}

// take returns the column for a role and reserves it: the one that --map gave, else that of find.
func (c *chooser) take(role Role, usual []string, fits func(*profile) bool) int {
	if columns, ok := c.mapped[role]; ok {
		return append(columns, -1)[0]
	}
	return c.reserve(c.find(usual, fits))
}

func (c *chooser) reserve(index int) int {
	if index >= 0 {
		c.taken[index] = true
	}
	return index
}

// takeByContent reserves the first free column whose cells fit, whatever its name, or returns -1.
func (c *chooser) takeByContent(fits func(*profile) bool) int {
	for index, key := range c.keys {
		if !c.taken[index] && key != "table" && !slices.Contains(endNames, key) && !slices.Contains(endDateNames, key) && fits(c.profile(index)) {
			return c.reserve(index)
		}
	}
	return -1
}

func isMoments(p *profile) bool { return p.moments() }
func isClocks(p *profile) bool  { return p.mostly(shapeClock) }
func isDates(p *profile) bool   { return p.mostly(shapeDate, shapeDateTime) || p.serial() }

func (c *chooser) chooseTimes() error {
	s := c.schema
	s.end.time = c.take(End, endNames, func(p *profile) bool { return p.filled == 0 || p.moments() || isClocks(p) })
	s.start.time = c.findStart()
	if s.start.time < 0 && c.nested && len(s.names) > 0 && strings.HasSuffix(s.names[0], ".0") {
		return errors.New(`the JSON holds a table column by column: write it with to_json(orient="records")`)
	} else if s.start.time < 0 {
		return fmt.Errorf("no column holds a date and a time of day; %s: give --map time=COLUMN", c.listing())
	}
	cells := c.profile(s.start.time)
	if _, mapped := c.mapped[Date]; !mapped && c.mapped[Time] == nil && isDates(cells) && !cells.daytime {
		// Spreadsheets and data frames write a date as its midnight.
		if clocks := c.takeByContent(isClocks); clocks >= 0 {
			s.start.date, s.start.time = s.start.time, clocks
		}
	} else if mapped || !cells.moments() && !cells.mostly(shapeDate) {
		if s.start.date = c.take(Date, dateNames, isDates); s.start.date < 0 && !mapped && isClocks(cells) {
			s.start.date = c.takeByContent(isDates)
		}
	}
	name := s.names[s.start.time]
	switch {
	case s.start.date >= 0 || cells.moments() || cells.filled == 0:
	case isClocks(cells):
		return fmt.Errorf("the column %q has times of day, but none has their dates; %s: give --map date=COLUMN", name, c.listing())
	case cells.mostly(shapeDate) && c.mapped[Time] == nil:
		return fmt.Errorf("the column %q has dates, but none has the time of day; %s: give --map time=COLUMN, which takes a date alone as its midnight", name, c.listing())
	}

	if s.end.time < 0 {
		s.end.time = c.take(EndDate, endDateNames, isMoments)
	} else if !c.profile(s.end.time).moments() {
		s.end.date = c.take(EndDate, endDateNames, isDates)
		if s.end.date < 0 && s.start.date >= 0 {
			s.end.date, s.end.sameDate = s.start.date, true
		}
	}
	c.describe(&s.start, offsetColumn)
	c.describe(&s.end, endOffsetColumn)
	return nil
}

// findStart reserves the column with the rows' times, or with their clocks if the date is apart.
func (c *chooser) findStart() int {
	usual := timeNames
	if c.schema.end.time >= 0 {
		usual = slices.Concat(startNames, timeNames)
	}
	hasDates := c.mapped[Date] != nil || c.find(dateNames, isDates) >= 0
	index := c.take(Time, usual, func(p *profile) bool { return p.moments() || hasDates && isClocks(p) })
	if _, mapped := c.mapped[Time]; mapped || index >= 0 {
		return index
	}
	if index = c.find(dateNames, isMoments); index >= 0 && c.find(usual, anything) < 0 {
		return c.reserve(index)
	}
	if index = c.find(usual, func(p *profile) bool { return isClocks(p) || hasDates && p.numeric() }); index >= 0 {
		return c.reserve(index)
	}
	if index = c.takeByContent(func(p *profile) bool { return p.moments() && !p.numeric() }); index >= 0 {
		return index
	}
	if index = c.takeByContent(isClocks); index >= 0 {
		return index
	}
	// The rejections will say what is wrong with a column that has the name but not the content.
	return c.reserve(c.find(slices.Concat(usual, dateNames), anything))
}

// saysUTC matches "time_utc" and "Time (GMT)", but not "Time (UTC+1)".
var saysUTC = regexp.MustCompile(`(?i)(utc|gmt)\D*$`)

func (c *chooser) describe(t *timeColumns, offsetName string) {
	if t.time < 0 {
		return
	}
	dates := t.time
	if t.date >= 0 {
		dates = t.date
	}
	t.utc = saysUTC.MatchString(c.schema.names[t.time])
	t.serial = c.profile(dates).serial() && (t.date >= 0 || c.profile(dates).fractions)
	t.offset = c.reserve(slices.Index(c.schema.names, offsetName))
	c.schema.needsOrder = c.schema.needsOrder || c.profile(dates).needsOrder
}

func (c *chooser) chooseHousehold() error {
	s := c.schema
	if s.zone = c.take(Timezone, zoneNames, anything); s.zone < 0 {
		s.fixed.zone = c.fix(Timezone, zoneNames)
	}
	// A folder that says "household" outranks a column that only may mean it, such as "user".
	const sure = 6
	named := func(p *profile) bool { return !p.measured() } // "house" may be the whole-house meter
	if s.household = c.take(Household, householdNames[:sure], anything); s.household >= 0 {
		return nil
	}
	if _, ok := c.field(Household, householdNames[:sure]); !ok {
		if s.household = c.take(Household, householdNames, named); s.household >= 0 {
			return nil
		}
	}
	if s.fixed.household = cmp.Or(c.fix(Household, householdNames), c.scan.opts.Household); s.fixed.household == "" {
		return ErrNoHousehold
	}
	return nil
}

// describesState reports whether a field is among Home Assistant's attributes and context, which
// are not a row's time, user or household whatever they are called.
func describesState(path string) bool {
	return strings.Contains(path, "attributes.") || strings.Contains(path, "context.")
}
