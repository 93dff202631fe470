package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Each file in testdata/inputs stands for a way in which people save events.
func TestInspectReadsFilesAsSaved(t *testing.T) {
	three := []string{"2025-03-03T07:05:10Z,2025-03-03T07:05:22Z", "2025-03-03T18:40:00Z,2025-03-03T18:40:09Z", "2025-03-14T07:10:30Z,2025-03-14T07:10:41Z"}
	type reading struct {
		flags, names, refusal string
		uses                  []string
	}
	unusual := map[string]reading{
		"ambiguous-dates.csv": {refusal: "--date-order"},
		"no-time.csv":         {refusal: "moment of use"},
		"never-closed.csv":    {uses: []string{"2025-03-03T07:05:10Z,", three[1], three[2]}},
		"nested.jsonl": {
			flags: "--map time=eventTime --map household=deviceEvent.locationId --map channel=deviceEvent.componentId --map value=deviceEvent.value",
			names: "h1,cooler",
		},
		"autumn-hour.csv": {flags: "--timezone Europe/Berlin", names: "home,fridge", uses: []string{
			"2025-10-26T02:40:00+02:00,2025-10-26T02:40:10+02:00", "2025-10-26T02:10:00+01:00,2025-10-26T02:10:10+01:00", "2025-10-26T07:00:00+01:00,2025-10-26T07:00:10+01:00",
		}},
		"spring-utc.csv": {flags: "--timezone America/New_York", names: "home,fridge", uses: []string{
			"2025-03-08T07:00:00-05:00,2025-03-08T07:00:10-05:00", "2025-03-09T07:00:00-04:00,2025-03-09T07:00:10-04:00",
		}},
		"casas.txt":                {names: "home,D007"},
		"epoch-ms.jsonl":           {names: "17,fridge"},
		"excel-german.csv":         {names: "h1,Kühlschrank"},
		"home-assistant-rest.json": {names: "home,binary_sensor.fridge_door"},
		"home-assistant.csv":       {names: "home,binary_sensor.fridge_door"},
		"influxdb.csv":             {names: "home,fridge_door"},
		"intervals.tsv":            {names: "home,fridge"},
		"us-dates.csv":             {names: "home,Fridge"},
		"watts.csv":                {names: "home,Kettle"},
	}
	files, _ := filepath.Glob("testdata/inputs/[a-z]*")
	if len(files) <= len(unusual) {
		t.Fatalf("only %d files", len(files))
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			c := unusual[filepath.Base(file)]
			var stderr bytes.Buffer
			command := exec.CommandContext(t.Context(), "hearth", append([]string{"inspect", "--uses", file}, strings.Fields(c.flags)...)...)
			command.Stderr = &stderr
			got, err := command.Output()
			if c.refusal != "" {
				if err == nil || !strings.Contains(stderr.String(), c.refusal) {
					t.Errorf("got %v, %s; want a refusal that names %s", err, &stderr, c.refusal)
				}
				return
			}
			if c.uses == nil {
				c.uses = three
			}
			if c.names == "" {
				c.names = "h1,fridge"
			}
			want := "household,channel,start,end\n" + c.names + "," + strings.Join(c.uses, "\n"+c.names+",") + "\n"
			if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
				t.Error(err, &stderr, diff)
			}
		})
	}
}

func TestInspectRealExports(t *testing.T) {
	folder := os.Getenv("HEARTH_DATASETS")
	if folder == "" {
		t.Skip("HEARTH_DATASETS is not set")
	}
	inspect := func(pattern string, flags ...string) []byte {
		files, _ := filepath.Glob(filepath.Join(folder, pattern))
		out, err := exec.CommandContext(t.Context(), "hearth", append(append([]string{"inspect"}, flags...), files...)...).Output()
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		return out
	}
	channels := func(pattern string) map[string]channelAccount {
		var account struct {
			Rejected   int
			Households []householdAccount
		}
		if err := json.Unmarshal(inspect(filepath.Join("as-saved", pattern), "--json"), &account); err != nil || account.Rejected > 0 {
			t.Fatalf("%s: %v, %d rows rejected", pattern, err, account.Rejected)
		}
		byName := map[string]channelAccount{}
		for _, c := range account.Households[0].Channels {
			byName[c.Channel] = c
		}
		return byName
	}
	within := func(what string, got, least, most int) {
		if got < least || got > most {
			t.Errorf("%s: %d, want %d to %d", what, got, least, most)
		}
	}

	boils := 0
	for _, month := range []string{"03", "04", "05"} {
		boils += bytes.Count(inspect("appliances/refit-2.csv.gz", "--uses"), []byte("kettle,2014-"+month))
	}
	refit := channels("refit-2-*")
	within("kettle uses", refit["Kettle"].Uses, boils*95/100, boils*105/100)
	within("dishwasher cycles", refit["Dishwasher"].Uses, 87, 97)
	washer := channels("home-assistant-washer.csv")["sensor.washing_machine_power"]
	within("washer cycles", washer.Uses, 1, 1)
	within("minutes of washing", int(washer.MedianSeconds/time.Minute.Seconds()), 60, 180)
	weather := channels("influxdb-annotated.csv")["Temperature"]
	within("temperature rows", weather.Rows, 2855, 2855)
	within("temperature uses", weather.Uses, 0, 0)
	within("marked activities", channels("casas-kyoto.txt")["activity"].Uses, 120, 120)
	within("days with labels", channels("casas-30-days.txt")["activity"].DaysWithData, 30, 30)
}
