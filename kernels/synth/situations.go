package synth

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/timeline"
)

// Situations is a numbered set of households whose tastes depend on the time of day and the place.
// Their channel "mode" has no effect on anything.
type Situations struct {
	// Density is the share of the entries that are known. At 1, or 0, each moment is a use of one
	// value of the channel "app". Below 1, each item is rated at a moment with this chance, in the
	// channel "interest", as "music=1" or "music=0".
	Density float64
	Seed    uint64
	Dates   timeline.Dates // zero means HalfYear()
	Zone    *time.Location // nil means UTC
	Prefix  string         // of the households' names
}

const (
	firstHour, lastHour = 6, 24
	momentsEachHour     = 2
	partsOfDay          = 3
	favourites          = 2
)

// Household returns household i, counted from 0, and its situations: one for each place in each
// part of the day.
func (s Situations) Household(i int) (*timeline.Log, []situation.Planted) {
	places, modes := []string{"home", "work", "outside"}, []string{"ring", "vibrate", "silent"}
	items := []string{
		"banking", "books", "browser", "calendar", "camera", "cooking", "fitness", "games", "mail", "maps",
		"messages", "music", "news", "phone", "photos", "podcasts", "shopping", "sport", "video", "weather",
	}
	random := rand.New(rand.NewPCG(scramble(s.Seed), scramble(scramble(s.Seed)+uint64(i))))
	hours := []int{firstHour, 9 + random.IntN(4), 16 + random.IntN(5), lastHour}
	planted, deck := make([]situation.Planted, partsOfDay*len(places)), random.Perm(len(items))
	for k := range planted {
		for hour := hours[k/len(places)]; hour < hours[k/len(places)+1]; hour++ {
			context := map[string]string{"time": fmt.Sprintf("%02d:30", hour), "place": places[k%len(places)]}
			planted[k].Contexts = append(planted[k].Contexts, context)
		}
		for _, item := range deck[k*favourites : (k+1)*favourites] {
			planted[k].Favourites = append(planted[k].Favourites, items[item])
		}
	}

	log := &timeline.Log{Household: fmt.Sprintf("%s-%06d", cmp.Or(s.Prefix, "phone"), i+1)}
	if s.Zone != nil {
		log.Zone = s.Zone.String()
	}
	dates, clock := cmp.Or(s.Dates, HalfYear()), clock{zone: cmp.Or(s.Zone, time.UTC)}
	const slot = 3600 / momentsEachHour
	for date := dates.From; date <= dates.To; date++ {
		for second, part := firstHour*3600, 0; second < lastHour*3600; second += slot {
			if second >= hours[part+1]*3600 {
				part++
			}
			unix, place := clock.instant(date.Midnight()+timeline.Wall(second+random.IntN(slot))), random.IntN(len(places))
			at := timeline.Stamp{Nanos: unix * int64(time.Second), Offset: timeline.Offset(clock.offsetAt(unix) / 60)}
			log.Append(timeline.Event{Time: at, Channel: "place", Value: places[place]})
			log.Append(timeline.Event{Time: at, Channel: "mode", Value: modes[random.IntN(len(modes))]})
			s.choose(log, at, random, items, planted[part*len(places)+place].Favourites)
		}
	}
	return log, planted
}

// choose records what the household uses or rates at one moment.
func (s Situations) choose(log *timeline.Log, at timeline.Stamp, random *rand.Rand, items, liked []string) {
	if cmp.Or(s.Density, 1) >= 1 {
		item := items[random.IntN(len(items))]
		if lot := random.Float64(); lot < 0.5 {
			item = liked[0]
		} else if lot < 0.75 {
			item = liked[1]
		}
		// With an end, a row is a use even if it repeats the one before.
		log.Append(timeline.Event{Time: at, End: at, Channel: "app", Value: item})
		return
	}
	for _, item := range items {
		if random.Float64() >= s.Density {
			continue
		}
		rating := "=0"
		if (random.Float64() < 0.9) == slices.Contains(liked, item) {
			rating = "=1"
		}
		log.Append(timeline.Event{Time: at, Channel: "interest", Value: item + rating})
	}
}
