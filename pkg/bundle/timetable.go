package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
)

// overlapChecks is how many starts in a row are checked against the window's length.
const overlapChecks = 64

var (
	cronParser = cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	// dayNumber finds the numbers in a day-of-week field, with the slash that marks a step.
	dayNumber = regexp.MustCompile(`/?\d+`)
)

// Timetable is a compiled Schedule.
type Timetable struct {
	Targets Matchers

	starts cron.Schedule
	length time.Duration
	zone   *time.Location
}

// NewTimetable compiles a Schedule. With an error, the result still has the valid targets, and never opens.
func NewTimetable(spec *fleetv1.ScheduleSpec) (*Timetable, error) {
	t := &Timetable{length: spec.Duration.Or(0)}
	var errs field.ErrorList
	path := field.NewPath("spec")
	t.Targets, errs = NewMatchers(spec.Targets.Clusters, path.Child("targets", "clusters"))
	starts, err := parseQuartz(spec.Schedule)
	if err != nil {
		errs = append(errs, field.Invalid(path.Child("schedule"), spec.Schedule, err.Error()))
	}
	if t.zone, err = time.LoadLocation(cmp.Or(spec.Location, "Local")); err != nil {
		errs = append(errs, field.Invalid(path.Child("location"), spec.Location, "must be a time zone such as Europe/Berlin"))
	}
	if t.length == 0 {
		errs = append(errs, field.Required(path.Child("duration"), "the window needs a length"))
	}
	if len(errs) > 0 {
		return t, errs.ToAggregate()
	}
	// A fixed origin keeps the answer from changing with the time of asking.
	start := starts.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))
	if start.IsZero() {
		return t, field.Invalid(path.Child("schedule"), spec.Schedule, "there is no such date")
	}
	for range overlapChecks {
		next := starts.Next(start)
		if gap := next.Sub(start); !next.IsZero() && gap <= t.length {
			return t, field.Invalid(path.Child("duration"), spec.Duration, fmt.Sprintf("must end before the next start, which can be %s later", gap))
		}
		start = next
	}
	t.starts = starts
	return t, nil
}

// parseQuartz reads a Quartz expression, whose week is 1 (Sunday) to 7 where cron's is 0 to 6.
func parseQuartz(expression string) (cron.Schedule, error) {
	fields := strings.Fields(expression)
	switch {
	case len(fields) == 1 && strings.HasPrefix(expression, "@"):
		return cronParser.Parse(expression)
	case len(fields) == 7 && fields[6] != "*" && fields[6] != "?":
		return nil, errors.New("a year is not supported")
	case len(fields) != 6 && len(fields) != 7 || strings.Contains(fields[0], "="):
		return nil, errors.New("needs six fields: second, minute, hour, day of month, month and day of week")
	case strings.ContainsAny(fields[3], "LW") || strings.ContainsAny(fields[5], "L#"):
		return nil, errors.New("the characters L, W and # are not supported")
	}
	fields[5] = dayNumber.ReplaceAllStringFunc(fields[5], func(number string) string {
		if day, err := strconv.Atoi(number); err == nil {
			return strconv.Itoa(day - 1)
		}
		return number
	})
	return cronParser.Parse(strings.Join(fields[:6], " "))
}

// At tells whether the window is open at now, when it next opens, and when it next opens or closes.
func (t *Timetable) At(now time.Time) (open bool, nextStart, change time.Time) {
	if t.starts == nil {
		return false, time.Time{}, time.Time{}
	}
	now = now.In(t.zone)
	nextStart = t.starts.Next(now)
	if start := t.starts.Next(now.Add(-t.length)); !start.IsZero() && !start.After(now) {
		return true, nextStart, start.Add(t.length)
	}
	return false, nextStart, nextStart
}
