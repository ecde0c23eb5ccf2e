package tenancy

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
)

// longestGap is a little more than that between two leap days.
const longestGap = 5 * 366 * 24 * time.Hour

// Sleep is a compiled hibernation schedule.
type Sleep struct{ sleep, wake cron.Schedule }

// ParseSleep compiles a Tenant's schedules.
func ParseSleep(spec *tenantv1beta3.Hibernation) (s Sleep, errs field.ErrorList) {
	parse := func(name, line string) cron.Schedule {
		path := field.NewPath("spec", "hibernation", name)
		schedule, err := cron.ParseStandard("CRON_TZ=UTC " + strings.TrimSpace(line))
		switch {
		case len(strings.Fields(line)) != 5:
			errs = append(errs, field.Invalid(path, line, "must have five fields, as in \"0 20 * * 1-5\""))
		case err != nil:
			errs = append(errs, field.Invalid(path, line, err.Error()))
		case schedule.Next(time.Unix(0, 0)).IsZero():
			errs = append(errs, field.Invalid(path, line, "names a day that never comes"))
		}
		return schedule
	}
	s = Sleep{parse("sleepSchedule", spec.SleepSchedule), parse("wakeSchedule", spec.WakeSchedule)}
	return s, errs
}

// At tells whether the tenant is asleep, and when that may next change. When both fire at once, it is awake.
func (s Sleep) At(now time.Time) (asleep bool, next time.Time) {
	if lastFiring(s.sleep, now).After(lastFiring(s.wake, now)) {
		return true, s.wake.Next(now)
	}
	return false, s.sleep.Next(now)
}

// lastFiring bisects, since a schedule only looks forward.
func lastFiring(schedule cron.Schedule, now time.Time) time.Time {
	fires := func(after time.Time) bool {
		next := schedule.Next(after)
		return !next.IsZero() && !next.After(now)
	}
	early, late := now.Add(-longestGap), now
	if !fires(early) {
		return time.Time{}
	}
	for late.Sub(early) > time.Second {
		if middle := early.Add(late.Sub(early) / 2); fires(middle) {
			early = middle
		} else {
			late = middle
		}
	}
	return schedule.Next(early)
}
