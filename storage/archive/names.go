package archive

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The usual names of columns, as keys (see keyOf), the likeliest first.
var (
	householdNames = strings.Fields(`household householdid hhid hh homeid houseid home house dwellingid dwelling
		flatid flat apartmentid apartment propertyid customerid customer clientid accountid account premiseid siteid site
		locationid installationid hubid gatewayid lclid residentid resident patientid participantid participant subjectid
		subject userid user haushalt`)

	startNames = strings.Fields(`start starttime startedat started startat starttimestamp startdatetime startts startutc
		begin begintime from ontime openedat opened beginn von`)
	timeNames = slices.Concat(strings.Fields(`time timestamp datetime eventtime eventtimestamp ts localtime timelocal
		localtimestamp timeutc timestamputc datetimeutc utctime utctimestamp lastchanged lastchangedts occurredat
		observedat measuredat recordedat`), startNames, strings.Fields(`lastupdated lastupdatedts createdat created loggedat
		timestampms timems tsms epochms epoch unixtime unixtimestamp unix when at t zeitstempel zeitpunkt zeit uhrzeit
		heure hora tijd timeofday clock`))
	dateNames = strings.Fields(`date startdate eventdate localdate day datum fecha`)
	endNames  = strings.Fields(`end endtime endedat ended endat endtimestamp enddatetime endts endutc stop stoptime
		stoppedat finish finishtime finishedat until to offtime closedat closed ende bis`)
	endDateNames = strings.Fields(`enddate stopdate`)
	zoneNames    = strings.Fields(`timezone tz timezonename tzname zeitzone`)

	// A channel's name may be spread over a place, a device, a sensor and an attribute.
	channelNames = strings.Fields(`channel channelname channelid kanal canal`)
	sensorNames  = strings.Fields(`entityid entity sensor sensorname sensorid appliance appliancename applianceid
		statisticid itemname item topic capteur`)
	deviceNames    = strings.Fields(`device devicename deviceid meterid serial serialnumber friendlyname name gerät`)
	attributeNames = strings.Fields(`attribute field metric property parameter variable capability measurement sensortype`)
	placeNames     = strings.Fields(`room location area`)

	valueNames = strings.Fields(`value state status newstate newvalue val reading sensorvalue sensorstate eventvalue
		wert zustand valeur état valor estado waarde`)

	// asideNames are bookkeeping, never a channel or a value.
	asideNames = strings.Fields(`id index indexlevel0 unnamed0 row rowid eventid messageid uuid seq sequence note notes
		comment comments remark remarks description unit units unitofmeasurement duration durations durationms
		durationsec durationseconds durationmin durationminutes result table year month weekday hour minute
		oldstate lastreported`)
)

// The columns in which an archive keeps the offsets of its times.
const (
	offsetColumn    = "utc_offset_minutes"
	endOffsetColumn = "end_utc_offset_minutes"
)

// knownKeys holds every name that suggests a header.
var knownKeys = func() map[string]bool {
	known := map[string]bool{}
	for _, key := range slices.Concat(householdNames, timeNames, dateNames, endNames, endDateNames, zoneNames,
		channelNames, sensorNames, deviceNames, attributeNames, valueNames) {
		known[key] = true
	}
	return known
}()

func countKnown(cells []string) (n int) {
	for _, cell := range cells {
		if len(cell) < 64 && knownKeys[keyOf(cell)] {
			n++
		}
	}
	return n
}

// keyOf reduces a column's name to what tells it apart: "Start time (UTC)" becomes "starttime".
func keyOf(name string) string {
	if name == "_start" || name == "_stop" { // the range of an InfluxDB query, not of an event
		return "table"
	}
	if i := strings.IndexAny(name, "(["); i > 0 {
		name = name[:i]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// field is a name and a value that hold for all of a file's rows.
type field struct{ name, value, from string }

// folderFields returns the Hive folders of a path, such as household=h1, the innermost first.
func folderFields(name string) (fields []field) {
	for folder := range strings.SplitSeq(path.Dir(filepath.ToSlash(name)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && value != "__HIVE_DEFAULT_PARTITION__" {
			if plain, err := url.PathUnescape(value); err == nil {
				value = plain
			}
			fields = append(fields, field{key, value, "the folder " + key + "=..."})
		}
	}
	slices.Reverse(fields)
	return fields
}

var fileNameTail = regexp.MustCompile(`(?i)([-_ .]*(19|20)\d\d[-_]?[01]\d([-_]?[0-3]\d)?)?(\.(csv|tsv|txt|log|dat|json|jsonl|ndjson|parquet|gz|zst))*$`)

// channelOfFile names the channel of a file that does not: kettle-2025-03.csv.gz holds "kettle".
func channelOfFile(name string) string {
	stem := fileNameTail.ReplaceAllString(path.Base(filepath.ToSlash(name)), "")
	if stem == "" || name == standardInput || strings.HasPrefix(stem, "part-") {
		return "events"
	}
	return stem
}
