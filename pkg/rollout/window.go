package rollout

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The hub's image has no zone files.

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
)

// Window is a weekly timetable in the wall-clock time of one zone, so it follows daylight saving.
type Window struct {
	zone *time.Location
	open [minutesPerWeek]bool
}

// NewWindow reads a window. Day names match in any case.
func NewWindow(spec axlev1.RolloutWindow) (*Window, error) {
	zone, zoneErr := time.LoadLocation(spec.Location)
	if zoneErr != nil || spec.Location == "Local" {
		zoneErr = fmt.Errorf("location %q is not an IANA time zone such as Europe/Berlin", spec.Location)
	}
	days, daysErr := parseDays(spec.Days)
	spans, hoursErr := parseHours(spec.Hours)
	if err := errors.Join(zoneErr, daysErr, hoursErr); err != nil {
		return nil, err
	}
	w := &Window{zone: zone}
	for _, day := range days {
		for _, span := range spans {
			for minute := span.first; minute <= span.last; minute++ {
				w.open[(day*minutesPerDay+minute)%minutesPerWeek] = true
			}
		}
	}
	// A window that names no day and no hour says nothing, whatever its type.
	if spec.Blocked && len(spec.Days)+len(spec.Hours) > 0 {
		for minute, inside := range &w.open {
			w.open[minute] = !inside
		}
	}
	return w, nil
}

// Windows is open when each of its windows is. An empty list is always open.
type Windows []*Window

// At tells whether changes are allowed at now, and when that next changes. The time is zero if it never does.
func (ws Windows) At(now time.Time) (open bool, change time.Time) {
	if len(ws) == 0 {
		return true, time.Time{}
	}
	open = ws.openAt(now)
	// Walking real minutes needs no special case for hours that daylight saving skips or repeats.
	// Two weeks are searched, since one week's only opening may be skipped.
	change = now.Truncate(time.Minute)
	for range 2 * minutesPerWeek {
		if change = change.Add(time.Minute); ws.openAt(change) != open {
			return open, change.In(ws[0].zone)
		}
	}
	return open, time.Time{}
}

// Hold says why nothing may change at now, or is nil, and when to ask again.
func (ws Windows) Hold(now time.Time) (*Hold, time.Time) {
	open, change := ws.At(now)
	switch {
	case open:
		return nil, change
	case change.IsZero():
		return &Hold{State: Waiting, Cause: "the time window never opens"}, change
	default:
		return &Hold{State: Waiting, Cause: "the time window opens " + change.Format("Mon 2 Jan 15:04 MST")}, change
	}
}

func (ws Windows) openAt(t time.Time) bool {
	for _, w := range ws {
		local := t.In(w.zone)
		hour, minute, _ := local.Clock()
		if !w.open[int(local.Weekday())*minutesPerDay+hour*60+minute] {
			return false
		}
	}
	return true
}

func parseDays(names []string) ([]int, error) {
	if len(names) == 0 {
		return []int{0, 1, 2, 3, 4, 5, 6}, nil
	}
	var days []int
	var errs []error
	for _, name := range names {
		day := time.Sunday
		for day <= time.Saturday && !strings.EqualFold(strings.TrimSpace(name), day.String()) {
			day++
		}
		if day > time.Saturday {
			errs = append(errs, fmt.Errorf("day %q is not a day of the week such as Monday", name))
		}
		days = append(days, int(day))
	}
	return days, errors.Join(errs...)
}

// span is a range of minutes from the start of a day. Both ends count, and last may lie in the next day.
type span struct{ first, last int }

func parseHours(hours []axlev1.RolloutHours) ([]span, error) {
	if len(hours) == 0 {
		return []span{{0, minutesPerDay - 1}}, nil
	}
	var spans []span
	var errs []error
	for _, h := range hours {
		first, startErr := parseMinute(h.Start)
		last, endErr := parseMinute(h.End)
		switch {
		case last == 0:
			last = minutesPerDay - 1
		case last < first:
			last += minutesPerDay
		}
		spans, errs = append(spans, span{first, last}), append(errs, startErr, endErr)
	}
	return spans, errors.Join(errs...)
}

func parseMinute(text string) (int, error) {
	compact := strings.ToUpper(strings.ReplaceAll(text, " ", ""))
	for _, layout := range []string{time.Kitchen, "15:04"} {
		if t, err := time.Parse(layout, compact); err == nil {
			return t.Hour()*60 + t.Minute(), nil
		}
	}
	return 0, fmt.Errorf("time %q is not a time of day such as 9:30PM or 21:30", text)
}
