package archive

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// In these tests @1 to @3 stand for three times, both in files and in what is read from them.
var times = strings.NewReplacer("@1", "2025-03-14T07:00:00Z", "@2", "2025-03-14T07:00:10Z", "@3", "2025-03-14T08:00:00Z")

// withTimes is times.Replace for text that may be compressed.
func withTimes(text string) string {
	if strings.HasPrefix(text, magicGzip) || strings.HasPrefix(text, magicZstd) {
		return text
	}
	return times.Replace(text)
}

type reading struct {
	name, text string
	opts       Options
	want       string // events, with ; between them
}

func checkReadings(t *testing.T, cases map[string]reading) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			logs, report, err := read(t, c.name, withTimes(c.text), c.opts)
			if err != nil || report.Rejected > 0 {
				t.Fatal(report, err)
			}
			if diff := cmp.Diff(strings.Split(times.Replace(c.want), "; "), spell(logs...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

const (
	cleanCSV  = "household,time,channel,value\nh1,@1,Tür,open\nh1,@2,Tür,closed\n"
	cleanJSON = `{"household":"h1","time":"@1","channel":"Tür","value":"open"}` + "\n" + `{"household":"h1","time":"@2","channel":"T\u00fcr","value":"closed"}` + "\n"
	cleanRead = "h1 @1 Tür=open; h1 @2 Tür=closed"
)

func TestOneTableHoweverItIsSaved(t *testing.T) {
	with := func(old, new string) string { return strings.ReplaceAll(cleanCSV, old, new) }
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(times.Replace(cleanCSV))
	header, rows, _ := strings.Cut(times.Replace(cleanCSV), "\n")
	first, second, _ := strings.Cut(rows, "\n")
	array := "[" + strings.Replace(cleanJSON, "\n", ",\n", 1) + "]"
	cases := map[string]reading{}
	for name, text := range map[string]string{
		"clean":             cleanCSV,
		"semicolons":        with(",", ";"),
		"tabs":              with(",", "\t"),
		"bars":              with(",", "|"),
		"spaces":            with(",", " , "),
		"windows":           "\uFEFF" + with("\n", "\r\n"),
		"old mac":           with("\n", "\r"),
		"no last line end":  strings.TrimSpace(cleanCSV),
		"utf-16":            utf16,
		"quoted":            `"` + strings.TrimSuffix(strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(cleanCSV), `"`),
		"loose accent":      strings.Replace(cleanCSV, "ü", "u\u0308", 1),
		"titles":            "sep=,\nMy home,,,\nExported,2025-03-20\nDevice,Door sensor\n\n" + cleanCSV,
		"empty rows":        with("\n", "\n,,,\n  \n"),
		"last separator":    with("\n", ",\n"),
		"joined files":      header + "\n" + first + "\n\uFEFF" + header + "\n" + second,
		"other columns":     "ID,State,Notes,Home ID,Received,Timestamp (UTC),Sensor\n1,open,\"a, \"\"b\"\"\nc\",h1,@3,@1,Tür\n2,closed,5\" gap,h1,@3,@2,Tür\n",
		"gzip":              gzipped(times.Replace(cleanCSV)),
		"gzip in two parts": gzipped(header+"\n") + gzipped(rows),
		"zstd":              zstded(times.Replace(cleanJSON)),
		"json lines":        cleanJSON,
		"joined objects":    strings.ReplaceAll(cleanJSON, "\n", ""),
		"array":             array,
		"indented":          strings.NewReplacer(`,"`, ",\n  \"", "{", "{\n  ").Replace(array),
		"fenced":            "```json\n" + cleanJSON + "```\n",
		"wrapped":           `{"household":"h1","exported":"@3","events":` + strings.ReplaceAll(array, `"household":"h1",`, "") + `,"next":{"page":null}}`,
		"nested":            strings.NewReplacer(`"household":"h1"`, `"home":{"tags":[{"a":1},[]],"id":"h1"}`, `"channel"`, `"event":{"channel"`, `"}`, `"}}`).Replace(cleanJSON),
	} {
		cases[name] = reading{text: text, want: cleanRead}
	}
	checkReadings(t, cases)
}

func TestShapes(t *testing.T) {
	checkReadings(t, map[string]reading{
		"instants":  {text: "time,sensor\n@1,bell\n", want: "home @1 bell="},
		"only time": {name: "logs/bell-2025-03.csv", text: "time\n@1\n", want: "home @1 bell="},
		"intervals": {text: "logged_at,start,end,sensor,floor\n@3,@1,@2,tv,1\n@3,@3,NULL,tv,2\n", want: "home @1..@2 tv=; home @3 tv="},
		"date and clocks": {
			text: "Date,Start,End,Activity\n14.03.2025,23:00,07:00,Sleep\n",
			want: "home 2025-03-14T23:00:00..2025-03-15T07:00:00 activity=Sleep",
		},
		"spreadsheet numbers":  {text: "Date,Time,Sensor\n45730,0.291667,bell\n", want: "home 2025-03-14T07:00:00 bell="},
		"date at midnight":     {text: "Tag;Wann;Sensor\n2025-03-14 00:00:00;07:00;bell\n", want: "home 2025-03-14T07:00:00 bell="},
		"utc by name":          {text: "time_utc,sensor\n2025-03-14 07:00:00,bell\n", want: "home @1 bell="},
		"not utc":              {text: "Time (UTC+1),sensor\n2025-03-14 07:00:00,bell\n", want: "home 2025-03-14T07:00:00 bell="},
		"wide":                 {text: ",Unix,House,Kettle\n@1,1741935600,55.2,\n@2,1741935610,60,2000\n", want: "home @1 House=55.2; home @2 House=60; home @2 Kettle=2000"},
		"wide by household":    {text: "house,time,tv\n1.0,@1,on\n2,@1,off\n", want: "1 @1 tv=on; 2 @1 tv=off"},
		"wide by device":       {text: "time,device,power,volts\n@1,plug,5,230\n", want: "home @1 plug.power=5; home @1 plug.volts=230"},
		"wide by room":         {text: "time,room,temp\n@1,hall,19.5\n@1,loft,12\n", want: "home @1 hall.temp=19.5; home @1 loft.temp=12"},
		"context is no device": {text: "time,app,location\n@1,Mail,work\n@2,Mail,home\n", want: "home @1 app=Mail; home @1 location=work; home @2 app=Mail; home @2 location=home"},
		"unusual channel name": {text: "time,thing,value\n@1,tv,on\n", want: "home @1 tv=on"},
		"unusual value name":   {text: "time,sensor,watts\n@1,tv,80\n", want: "home @1 tv=80"},
		"device and attribute": {text: "time,device,attribute,value\n@1,hall,motion,on\n", want: "home @1 hall.motion=on"},
		"rooms that matter":    {text: "time,room,sensor,value\n@1,hall,pir,on\n@2,loft,pir,on\n", want: "home @1 hall.pir=on; home @2 loft.pir=on"},
		"rooms that do not":    {text: "time,room,sensor,value\n@1,hall,pir,on\n@2,loft,fan,on\n", want: "home @1 pir=on; home @2 fan=on"},
		"devices of a fleet":   {text: "serial,time,channel\nA,@1,door\nB,@1,door\n", want: "home @1 A.door=; home @1 B.door="},
		"folder of a device":   {name: "device=plug/a.csv", text: "time,metric,value\n@1,watts,5\n", want: "home @1 plug.watts=5"},
		"labels beside":        {text: "time,sensor,value,activity\n@1,hob,on,Cook\n@2,hob,off,\n", want: "home @1 hob=on; home @1 activity=Cook; home @2 hob=off"},
		"zones":                {text: "household,time,channel,tz\na,@1,x,Asia/Tokyo\nb,@1,x,\n", want: "a[Asia/Tokyo] @1 x=; b @1 x="},
		"hive":                 {name: "x/household=h%2F1/date=2020-01-01/channel=tv/part-0.csv", text: "time,user,value\n@1,7,on\n", want: "h/1 @1 tv=on"},
		"column over hive":     {name: "household=a/x.csv", text: "household,time,channel\nb,@1,tv\n", want: "b @1 tv="},
		"mapped": {
			text: "time,who,A,B,value,seen\n@3,h1,hall,pir,9,@1\n",
			opts: Options{Map: map[Role]string{Time: "SEEN", Household: "who", Channel: "A+B", Value: ""}},
			want: "h1 @1 hall.pir=",
		},
		"mapped folder": {name: "flat=3/a.csv", text: "time,sensor\n@1,tv\n", opts: Options{Map: map[Role]string{Household: "flat"}}, want: "3 @1 tv="},
		"numbered":      {text: "tv;@1;on\n", opts: Options{Map: map[Role]string{Channel: "1", Time: "2", Value: "3"}}, want: "home @1 tv=on"},
		"json wide":     {text: `{"time":"@1","tv":{"state":"on"},"fan":{"state":null}} {"time":"@2","lux":3.5}`, want: "home @1 tv.state=on; home @2 lux=3.5"},
	})
}

func TestExportsOfOtherPrograms(t *testing.T) {
	const annotations = "#group,false,false\n#datatype,string,long\n#default,_result,\n"
	checkReadings(t, map[string]reading{
		"home assistant": {
			text: `[[{"entity_id":"a","state":"on","last_changed":"@1","last_updated":"@3","attributes":{"name":"A"},"context":{"user_id":"u"}},
				{"state":"off","last_changed":"@2"}],[],[{"entity_id":"b","state":"1","last_changed":"@1"},{"state":"2","last_changed":"@2"}]]`,
			want: "home @1 a=on; home @2 a=off; home @1 b=1; home @2 b=2",
		},
		"influxdb": {
			text: annotations + ",result,table,_start,_stop,_time,_value,_field,_measurement,room\n,,0,@1,@3,@2,19,temp,air,hall\n\n" +
				annotations + ",result,table,_time,_field,_value,_measurement,entity_id\n,,1,@2,value,5,W,plug\n,,2,@2,volts,230,W,plug\n",
			want: "home @2 air.hall.temp=19; home @2 plug=5; home @2 plug.volts=230",
		},
		"casas marks": {
			text: "2025-03-14\t07:00:00\tM1\tON\tMeal prep begin\n2025-03-14 07:01:00.5 T1 21.5 Phone=\"begin\"\n" +
				"2025-03-14 07:02:00 M1 OFF Meal prep end\n2025-03-14 07:03:00 M1 ON Eat end\n",
			want: "home 2025-03-14T07:00:00 M1=ON; home 2025-03-14T07:01:00.5 T1=21.5; home 2025-03-14T07:02:00 M1=OFF; " +
				"home 2025-03-14T07:00:00..2025-03-14T07:02:00 activity=Meal prep; home 2025-03-14T07:03:00 M1=ON",
		},
		"casas, saved from a spreadsheet": {
			text: `"2025-03-14";"07:00:00";"M1";"ON"` + "\n2025-03-14;07:01:00;T1;21,5\n",
			want: "home 2025-03-14T07:00:00 M1=ON; home 2025-03-14T07:01:00 T1=21,5",
		},
		"casas labels": {
			text: "2025-03-14 01:00:00 Bed Bed ON Sleep\n2025-03-14 07:00:00 Hall Light ON Wake_Up\n2025-03-14 07:05:00 Hall Light OFF Wake_Up\n",
			want: "home 2025-03-14T01:00:00 Bed=ON; home 2025-03-14T07:00:00 Hall.Light=ON; home 2025-03-14T01:00:00..2025-03-14T07:00:00 activity=Sleep; " +
				"home 2025-03-14T07:05:00 Hall.Light=OFF; home 2025-03-14T07:00:00..2025-03-14T07:05:00 activity=Wake_Up",
		},
	})
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		line  int64
		words string
	}{
		"no time":            {"title\nhousehold,moment,channel\nh1,breakfast,tv\n", 2, `"moment"`},
		"no dates":           {"time,channel\n07:00,tv\n", 1, "--map date="},
		"no clocks":          {"date,channel\n2025-03-14,tv\n", 1, "time of day"},
		"no header, a space": {"2025-03-14 07:00:00,tv,on\n", 1, "--map time=1"},
		"no header":          {"@1,tv,on\n@2,tv,off\n", 1, "--map time=1"},
		"which channel":      {"time,a,b,value\n@1,x,y,on\n", 1, "--map channel="},
		"twin columns":       {"time,tv,TV\n@1,1,2\n", 1, "two columns"},
		"another header":     {cleanCSV + "household,time,value,channel\nh1,@3,open,Tür\n", 4, "second header"},
		"mostly bad":         {cleanCSV + strings.Repeat("h1,13h05,Tür,open\n", 3), 4, `unreadable time, such as "13h05"`},
		"latin-1":            {strings.ReplaceAll(cleanCSV, "ü", "\xfc") + strings.Repeat("h1,@3,tv,on\n", 9), 2, "UTF-8"},
		"latin-1 header":     {"time,T\xfcr\n@1,on\n", 1, "UTF-8"},
		"data frame":         {`{"time":{"0":1741935600},"tv":{"0":1}}`, 1, "orient"},
		"workbook":           {"PK\x03\x04....", 0, "save the sheet as CSV"},
		"binary":             {"\x01\x00\x02\x00", 0, "not Parquet"},
		"cut-off array":      {"[" + strings.ReplaceAll(cleanJSON, "\n", ",\n"), 3, "cut off"},
		"cut-off object":     {strings.ReplaceAll(cleanJSON, "\n", "") + `{"time":`, 1, "cut off"},
		"late household":     {`{"events":[{"time":"@1","sensor":"tv"}],"household":"h1"}`, 1, "more follows"},
		"failed query":       {",result,table,_time,_value,_field\n,,0,@1,1,tv\n\n#datatype,string,string\n,error,reference\n,timeout,\n", 5, `"error"`},
		"cut-off parquet":    {"PAR1 and no more", 0, "cut off"},
		"cut-off gzip":       {gzipped(times.Replace(cleanCSV))[:70], 0, "cut off inside its gzip"},
		"cut-off zstd":       {zstded(times.Replace(cleanCSV))[:60], 0, "cut off inside its zstd"},
		"compressed twice":   {gzipped(gzipped(cleanCSV)), 0, "twice"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := read(t, "date=2025-03-14/a", withTimes(c.text), Options{})
			wantFault(t, err, c.line, c.words)
		})
	}
}
