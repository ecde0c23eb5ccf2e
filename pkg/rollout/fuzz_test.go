package rollout_test

import (
	"testing"
	"time"

	axlev1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/rollout"
)

// FuzzWindow holds a blocked window to being the opposite of an active one, and each to changing when it says.
func FuzzWindow(f *testing.F) {
	f.Add("Europe/Berlin", "sunday", "2:00AM", "02:59", uint32(1774742400))
	f.Add("", " Saturday", "11:30 pm", "12:00AM", uint32(0))
	f.Fuzz(func(t *testing.T, zone, day, start, end string, seconds uint32) {
		spec := axlev1.RolloutWindow{Location: zone, Days: []string{day}, Hours: []axlev1.RolloutHours{{Start: start, End: end}}}
		active, err := rollout.NewWindow(spec)
		if err != nil {
			return
		}
		spec.Blocked = true
		blocked, err := rollout.NewWindow(spec)
		if err != nil {
			t.Fatal(err)
		}
		now := time.Unix(int64(seconds), 0)
		open, change := rollout.Windows{active}.At(now)
		if other, otherChange := (rollout.Windows{blocked}).At(now); other == open || !otherChange.Equal(change) {
			t.Fatalf("active is %v until %s, and blocked is %v until %s", open, change, other, otherChange)
		}
		if then, _ := (rollout.Windows{active}).At(change); !change.After(now) || then == open {
			t.Fatalf("at %s it is %v, and at %s it is %v", now, open, change, then)
		}
	})
}
