package archive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// fleetRow is a row of a made-up fleet, from which a test picks its columns.
type fleetRow struct {
	home int
	at   time.Time
	use  int // its number among all the fleet's
	on   bool
}

// doorRows returns irregular openings and closings, by household.
func doorRows(homes, uses int) (rows []fleetRow) {
	random := rand.New(rand.NewPCG(1, 2))
	for home := range homes {
		at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
		for use := range uses {
			at = at.Add(time.Duration(60+random.IntN(3000)) * time.Second)
			rows = append(rows, fleetRow{home, at, home*uses + use, true}, fleetRow{home, at.Add(9 * time.Second), home*uses + use, false})
		}
	}
	return rows
}

// meterRows returns a reading every half hour, by household.
func meterRows(homes, readings int) (rows []fleetRow) {
	for i := range homes * readings {
		rows = append(rows, fleetRow{home: i / readings, at: time.Date(2024, 1, 1, 0, 30*(i%readings), 0, 0, time.UTC)})
	}
	return rows
}

func inTimeOrder(rows []fleetRow) []fleetRow {
	slices.SortStableFunc(rows, func(a, b fleetRow) int { return a.at.Compare(b.at) })
	return rows
}

// tableOf writes the rows under a header, in which "name:content" gives a column another name.
func tableOf(header string, rows []fleetRow) string {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	var names, contents []string
	for column := range strings.SplitSeq(header, ",") {
		name, _, _ := strings.Cut(column, ":")
		names, contents = append(names, name), append(contents, strings.TrimPrefix(column, name+":"))
	}
	text.WriteString(strings.Join(names, ","))
	for i, row := range rows {
		separator := "\n"
		for _, content := range contents {
			text.WriteString(separator)
			separator = ","
			switch content {
			case "number":
				fmt.Fprint(&text, 100+row.home)
			case "code":
				fmt.Fprintf(&text, "W-%03d", row.home)
			case "word":
				text.WriteString([]string{"Ash", "Birch", "Cedar", "Damson"}[row.home])
			case "time":
				text.WriteString(row.at.Format(time.RFC3339))
			case "end":
				text.WriteString(row.at.Add(map[bool]time.Duration{true: 5 * time.Second, false: 50 * time.Second}[row.on]).Format(time.RFC3339))
			case "minute":
				text.WriteString(row.at.Format("2006-01-02 15:04"))
			case "value":
				text.WriteString(map[bool]string{true: "open", false: "closed"}[row.on])
			case "action":
				text.WriteString(map[bool]string{true: "pulled", false: "pushed"}[row.on])
			case "kwh":
				fmt.Fprintf(&text, "%.3f", random.Float64())
			case "rssi", "watts":
				fmt.Fprint(&text, 40+random.IntN(30))
			case "quality":
				text.WriteString([]string{"actual", "actual", "estimated"}[random.IntN(3)])
			case "firmware":
				fmt.Fprintf(&text, "v%d", 3*i/len(rows))
			case "row":
				fmt.Fprint(&text, i)
			case "session":
				fmt.Fprintf(&text, "s%d", row.use)
			default:
				text.WriteString(content)
			}
		}
	}
	return text.String() + "\n"
}

func TestAColumnThatTellsSeriesApartIsNotPassedOver(t *testing.T) {
	for name, c := range map[string]struct {
		header string
		rows   []fleetRow
	}{
		"by household":                {"firmware,rssi,who:word,time,channel:door,value", doorRows(4, 100)},
		"a few rows":                  {"who:word,time,channel:door,value", doorRows(2, 10)},
		"the second home starts late": {"rssi,who:number,time,channel:door,value", doorRows(2, 15_000)},
		"in time order":               {"seen:row,rssi,quality,who:number,time,channel:door,value", inTimeOrder(doorRows(20, 100))},
		"many in time order":          {"rssi,who:number,time,channel:door,value", inTimeOrder(doorRows(2000, 10))},
		"intervals in time order":     {"rssi,who:number,time,end,channel:washer", inTimeOrder(doorRows(20, 100))},
		"it would be the value":       {"who:code,time,channel:door", inTimeOrder(doorRows(5, 100))},
		"it would be a channel":       {"who:code,time,kwh", meterRows(5, 500)},
		"meters in time order":        {"who:number,time,watts", inTimeOrder(meterRows(5, 500))},
		"more meters than a sample":   {"who:number,time,kwh", inTimeOrder(meterRows(5000, 4))},
		"under a bookkeeping name":    {"id:number,time,channel:door,value", doorRows(3, 100)},
		"registers of a known home":   {"household:h1,who:word,time,channel:meter,value:kwh", inTimeOrder(meterRows(2, 100))},
	} {
		t.Run(name, func(t *testing.T) {
			column := "who"
			if strings.HasPrefix(c.header, "id:") {
				column = "id"
			}
			text := tableOf(c.header, c.rows)
			_, _, err := read(t, "a", text, Options{HouseholdAssumed: true})
			wantFault(t, err, 0, fmt.Sprintf("--map household=%q", column))
			logs, _, err := read(t, "a", text, Options{Map: map[Role]string{Household: column}})
			if err != nil || len(logs) < 2 {
				t.Errorf("as advised: %d households, %v", len(logs), err)
			}
		})
	}
}

func TestOtherColumnsLeaveOneHomeAlone(t *testing.T) {
	everyTenSeconds := meterRows(1, 3000)
	for i := range everyTenSeconds {
		everyTenSeconds[i].at = everyTenSeconds[0].at.Add(time.Duration(i) * 10 * time.Second)
	}
	for name, c := range map[string]struct {
		header string
		rows   []fleetRow
	}{
		"about the message":      {"seen:row,session_id:session,firmware,rssi,quality,site_kind:flat,time,channel:door,value", doorRows(1, 3000)},
		"flags of a meter":       {"quality,rssi,time,channel:meter,value:kwh", meterRows(1, 3000)},
		"a wide table":           {"time,kettle:watts,tv:watts,mode:quality", meterRows(1, 3000)},
		"times cut to minutes":   {"seen:row,time:minute,kettle:watts,tv:watts", everyTenSeconds},
		"both ends in a minute":  {"time:minute,sensor:door,action", doorRows(1, 500)},
		"the value in two words": {"time:minute,sensor:door,value,action", doorRows(1, 500)},
		"a thermostat's action":  {"time,sensor:hall,state:heat,action", doorRows(1, 50)},
		"what each sensor is":    {"time,sensor:code,maker:word,value", doorRows(4, 100)},
	} {
		t.Run(name, func(t *testing.T) {
			_, report, err := read(t, "a", tableOf(c.header, c.rows), Options{HouseholdAssumed: true})
			if err != nil || report.Layouts[0].MaybeHousehold != "" {
				t.Errorf("%+v, %v", report.Layouts, err)
			}
		})
	}
}

func TestOverlappingExportsInOneFileAreOneSeries(t *testing.T) {
	for _, uses := range []int{30, 3000} {
		all := doorRows(1, uses)
		rows := slices.Concat(all[:3*uses/2], all[uses/2:])
		for i := range 3 * uses / 2 {
			rows[i].home = 1
		}
		if _, _, err := read(t, "a", tableOf("household:h,time,channel:door,value,file:word", rows), Options{}); err != nil {
			t.Error(err)
		}
	}
}

func TestTheUserCanSayThatRowsAreOneSeries(t *testing.T) {
	interleaved := tableOf("who:word,time,channel:door,value", inTimeOrder(doorRows(3, 100)))
	if _, _, err := read(t, "a", interleaved, Options{Household: "h"}); err != nil {
		t.Error(err)
	}
	registers := tableOf("who:word,time,channel:meter,value:kwh", meterRows(2, 100))
	_, _, err := read(t, "a", registers, Options{Household: "h"})
	wantFault(t, err, 0, `--map channel="who+channel"`)
	for mapped, channels := range map[string]int{"who+channel": 2, "channel": 1} {
		logs, _, err := read(t, "a", registers, Options{Household: "h", Map: map[Role]string{Channel: mapped}})
		if err != nil || len(logs[0].Channels.Words) != channels {
			t.Errorf("--map channel=%s: %v", mapped, err)
		}
	}
	// No flag reaches a worker, and the folder has said whose the rows are.
	if _, _, err := Decode(t.Context(), "a", []byte(registers), Options{Household: "h"}); err != nil {
		t.Error(err)
	}
}
