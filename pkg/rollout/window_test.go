package rollout_test

import (
	"strings"
	"testing"
	"time"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

func window(zone, days string, hours ...string) axlev1.RolloutWindow {
	spec := axlev1.RolloutWindow{Location: zone, Days: strings.Fields(days)}
	for _, span := range hours {
		start, end, _ := strings.Cut(span, "-")
		spec.Hours = append(spec.Hours, axlev1.RolloutHours{Start: start, End: end})
	}
	return spec
}

func blocked(spec axlev1.RolloutWindow) axlev1.RolloutWindow {
	spec.Blocked = true
	return spec
}

func TestWindows(t *testing.T) {
	// Times are UTC in 2027, where 4 January is a Monday. Berlin's clocks change on 28 March and 31 October.
	const week = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
	for name, c := range map[string]struct {
		spec       axlev1.RolloutWindow
		at, change string
		open       bool
	}{
		"both end minutes count":             {window("", "", "9:30AM-10:15AM"), "01-04 10:15", "01-04 10:16", true},
		"overlaps merge":                     {window("", "", "09:00AM-11:00AM", "10:00-1:00pm"), "01-04 09:00", "01-04 13:01", true},
		"an end of 12:00AM is midnight":      {window("", "monday", "10:00PM-12:00AM"), "01-04 23:00", "01-05 00:00", true},
		"overnight is not daytime":           {window("", "", "10:00PM-6:00AM"), "01-04 12:00", "01-04 22:00", false},
		"overnight runs from the listed day": {window("", "SATURDAY", "22:00-05:59"), "01-10 03:00", "01-10 06:00", true},
		"and not into it":                    {window("", "Saturday", "22:00-05:59"), "01-09 03:00", "01-09 22:00", false},
		"days are the zone's":                {window("Asia/Kolkata", "Tuesday"), "01-04 12:00", "01-04 18:30", false},
		"summer time":                        {window("Europe/Berlin", "", "09:00-10:00"), "03-27 12:00", "03-28 07:00", false},
		"an hour that is skipped":            {window("Europe/Berlin", "Sunday", "02:00-02:30"), "03-22 00:00", "04-04 00:00", false},
		"an hour that is repeated":           {window("Europe/Berlin", "Sunday", "02:00-02:59"), "10-31 00:00", "10-31 02:00", true},
		"blocked":                            {blocked(window("", "Monday")), "01-04 12:00", "01-05 00:00", false},
		"blocked all week":                   {blocked(window("", week)), "01-04 12:00", "", false},
		"empty":                              {blocked(window("", "")), "01-04 12:00", "", true},
	} {
		t.Run(name, func(t *testing.T) {
			w, err := rollout.NewWindow(c.spec)
			if err != nil {
				t.Fatal(err)
			}
			at, _ := time.Parse("2006-01-02 15:04", "2027-"+c.at)
			want, _ := time.Parse("2006-01-02 15:04", "2027-"+c.change)
			if open, change := (rollout.Windows{w}).At(at.Add(30 * time.Second)); open != c.open || !change.Equal(want) {
				t.Errorf("open is %t until %s, want %t until %s", open, change.UTC(), c.open, want)
			}
		})
	}
}

func TestAnInvalidWindowNamesEveryFault(t *testing.T) {
	_, err := rollout.NewWindow(window("Europe/Berlim", "Mon", "25:00-noon"))
	for _, fault := range []string{`"Europe/Berlim"`, `"Mon"`, `"25:00"`, `"noon"`} {
		if err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%v does not name %s", err, fault)
		}
	}
}
