package timeline

import (
	"regexp"
	"slices"
	"strings"
)

// Supply is what a meter measures.
type Supply string

// The supplies. A meter whose name does not tell has none.
const (
	Electricity Supply = "electricity"
	Gas         Supply = "gas"
	Water       Supply = "water"
)

// nameHints are what the name of a channel of numbers says about them.
type nameHints struct {
	measuresSomethingElse bool // such as a temperature, which can mimic bursts, or a price

	unit     string // of a quantity
	quantity bool   // it has a unit of quantity, or a word such as "consumption"
	supply   Supply

	power bool    // it is a rate of electricity
	watts float64 // in one of its units, if the name says

	mains      bool // it is the house's own meter, whatever its values
	wholeHouse bool // if it is a meter, it is the house's own
	outgoing   bool // what the home sends to the grid, or makes
}

// unitWords maps each spelling of a unit to the one that results use.
var unitWords = map[string]string{
	"kwh": "kWh", "wh": "Wh", "mwh": "MWh", "mj": "MJ", "gj": "GJ", "therm": "therms", "therms": "therms",
	"l": "litres", "litre": "litres", "litres": "litres", "liter": "litres", "liters": "litres", "dl": "dl",
	"m3": "m³", "m³": "m³", "ft3": "ft³", "ft³": "ft³", "ccf": "CCF", "gal": "gallons", "gallons": "gallons",
}

// nameWord matches one word of "USAGE (kWh)", "sensor.mains_power" or "GlobalActivePower".
var nameWord = regexp.MustCompile(`\b(?i:[km]wh?)\b|[kM]Wh?|\p{Lu}?\p{Ll}[\p{Ll}\d³]*|[\p{Lu}\d³]+`)

func readName(name string) nameHints {
	words := nameWord.FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}

	var h nameHints
	for i, word := range words {
		// A lone "l" is litres only at the end: "power L 1" is a phase.
		if unit, known := unitWords[word]; known && (word != "l" || i > 0 && i == len(words)-1) {
			h.unit = unit
		}
	}
	switch {
	case has("kw", "kilowatts"):
		h.watts = 1000
	case has("w", "watt", "watts"):
		h.watts = 1
	}
	h.power = h.unit == "" && (h.watts > 0 || has("power", "leistung", "puissance", "vermogen"))
	h.quantity = h.unit != "" || !h.power && has("usage", "consumption", "energy", "verbrauch", "verbruik", "consommation", "consumo")
	switch {
	case has("gas", "gaz"):
		h.supply = Gas
	case h.power || strings.HasSuffix(h.unit, "Wh") || has("electricity", "electric", "strom"):
		h.supply = Electricity
	case has("water", "wasser", "eau", "agua") || slices.Contains([]string{"litres", "dl", "gallons"}, h.unit):
		h.supply = Water
	}
	h.outgoing = has("export", "exported", "solar", "pv", "generation", "production", "returned", "feedin", "injection")
	h.mains = has("aggregate", "mains")
	h.wholeHouse = !h.outgoing && (h.mains || has("main", "house", "household", "whole", "grid", "global"))
	h.measuresSomethingElse = has("cost", "price", "factor", "reactive") || !h.power && h.unit == "" &&
		has("temp", "temperature", "temperatur", "humidity", "illuminance", "lux", "co2", "voltage", "rssi", "linkquality",
			"battery", "pressure", "level", "cpu", "memory", "disk", "wind", "rain", "uptime")
	return h
}
