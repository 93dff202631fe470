package monitor

import (
	"html/template"

	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/kernels/activity"
	"github.com/hearth/hearth/kernels/routine"
	"github.com/hearth/hearth/kernels/rule"
	"github.com/hearth/hearth/kernels/situation"
	"github.com/hearth/hearth/kernels/timeline"
)

// A page shows the head of each long list. The artifact has all of it.
const (
	shownRules      = 30
	shownSituations = 12
)

// drawAnalysis returns an artifact's part of the household page. An analysis with no template of
// its own shows as its text.
func drawAnalysis(a *analysis.Artifact, home *timeline.Home, channels channelChoice) (template.HTML, error) {
	switch result := a.Result.(type) {
	case *routine.Result:
		if result.BoxHours != 0 { // the pictures are all of days
			break
		}
		view, err := viewRoutines(a.Header, result, home, channels)
		if err != nil {
			return "", err
		}
		return render("routines", view)
	case *activity.Result:
		return render("activities", viewActivities(a.Header, result, home))
	case *rule.Result:
		shown := head(shownRules, result.Rules)
		return render("rules", rulesView{result, shown, len(result.Rules) - len(shown) + result.MoreRules})
	case *situation.Result:
		shown := head(shownSituations, result.Situations)
		return render("situations", situationsView{result, shown, len(result.Situations) - len(shown)})
	}
	return render("text", a.Result)
}

func head[T any](n int, list []T) []T { return list[:min(n, len(list))] }

func likeliest(n int, chances []situation.Chance) []situation.Chance { return head(n, chances) }

type rulesView struct {
	*rule.Result
	Shown []rule.Rule
	More  int
}

type situationsView struct {
	*situation.Result
	Shown []situation.Situation
	More  int
}
