package faults

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/join"
)

// doctored makes an entry out of "CLUSTER VERB RESOURCE NAMESPACE/NAME CODE", a moment from now.
func doctored(line string, edits ...func(*entry)) entry {
	e := entry{Event: auditv1.Event{ObjectRef: &auditv1.ObjectReference{}, ResponseStatus: &metav1.Status{}}}
	var key string
	if _, err := fmt.Sscan(line, &e.cluster, &e.Verb, &e.ObjectRef.Resource, &key, &e.ResponseStatus.Code); err != nil {
		panic(err)
	}
	e.ObjectRef.Namespace, e.ObjectRef.Name, _ = strings.Cut(key, "/")
	e.StageTimestamp = metav1.NewMicroTime(time.Now().Add(time.Hour))
	for _, edit := range edits {
		edit(&e)
	}
	return e
}

func withBody(format string, args ...any) func(*entry) {
	return func(e *entry) { e.RequestObject = &runtime.Unknown{Raw: fmt.Appendf(nil, format, args...)} }
}

func TestRulesCatchDoctoredEntries(t *testing.T) {
	byEast := func(e *entry) { e.User.Username = join.User(east, "agent") }
	earlier := func(e *entry) { e.StageTimestamp = metav1.NewMicroTime(time.Now().Add(-time.Hour)) }
	dryRun := func(e *entry) { e.RequestURI = "/?dryRun=All" }
	const unasked, beyond, leaked = "nobody asked", "beyond its own", "a secret"
	for name, c := range map[string]struct {
		entry  entry
		broken string
	}{
		"delete that was asked for":  {doctored("west delete configmaps shop/settings 200"), ""},
		"its work on the hub":        {doctored("hub delete manifestworks west/shop-1 200"), ""},
		"delete on another cluster":  {doctored("east delete configmaps shop/settings 200"), unasked},
		"another cluster's work":     {doctored("hub delete manifestworks east/shop-1 200"), unasked},
		"delete of another object":   {doctored("west deletecollection secrets till/ 200"), unasked},
		"delete before it was asked": {doctored("west delete configmaps shop/settings 200", earlier), unasked},
		"delete that timed out":      {doctored("hub delete baremetalhosts east/node0 504"), unasked},
		"delete that found nothing":  {doctored("hub delete baremetalhosts east/node0 404"), ""},
		"new host":                   {doctored("hub patch baremetalhosts east/node1 201"), ""},
		"host made again":            {doctored("hub patch baremetalhosts east/node0 201"), "second time"},
		"dry run of that":            {doctored("hub patch baremetalhosts east/node0 201", dryRun), ""},
		"agent at its own works":     {doctored("hub watch manifestworks east/ 200", byEast), ""},
		"agent refused another's":    {doctored("hub list manifestworks west/ 403", byEast), beyond},
		"agent at another cluster":   {doctored("hub get managedclusters /west 200", byEast), beyond},
		"agent lists Payloads":       {doctored("hub list payloads / 200", byEast), beyond},
		"secret among the manifests": {doctored("hub update manifestworks east/shop 200", withBody(`{"spec": %q}`, secret)), ""},
		"secret in a work's status":  {doctored("hub update manifestworks east/shop 200", withBody(`{"status": %q}`, secret)), leaked},
		"encoded secret in an event": {doctored("hub create events shop/e 201", withBody(`{"note": %q}`, base64.StdEncoding.EncodeToString([]byte(secret)))), leaked},
		"broken commit on a cluster": {doctored("east patch configmaps shop/settings 200", withBody(`{"data": %q}`, poison)), "broken commit"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rules{}
			r.permit(west, "shop")
			testbed.Must(t, r.check(doctored("hub create baremetalhosts east/node0 201")))
			if err := r.check(c.entry); (err == nil) != (c.broken == "") || !strings.Contains(fmt.Sprint(err), c.broken) {
				t.Errorf("got %v, want %q", err, c.broken)
			}
		})
	}
}

func TestOnlyLeasesAndReadsCountAsRest(t *testing.T) {
	entries := []entry{doctored("hub update leases east/lease 200"), doctored("hub list secrets / 200")}
	if writes := lastingWrites(entries); len(writes) != 0 {
		t.Errorf("got %v", writes)
	}
	if writes := lastingWrites(append(entries, doctored("east update releases a/b 409"))); len(writes) != 1 {
		t.Errorf("got %v, want the refused write", writes)
	}
}

func TestLogsAreCheckedForSecretsAndCrashes(t *testing.T) {
	testbed.Must(t, checkLog("level=INFO msg=Started\n"))
	for _, line := range []string{"level=ERROR err=" + secret, "panic: nil map", `level=ERROR msg="Observed a panic"`} {
		if checkLog("level=INFO msg=Started\n"+line) == nil {
			t.Errorf("%q passed", line)
		}
	}
}

func TestAuditLogIsFollowedPastATornEntry(t *testing.T) {
	const line = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","verb":"delete","objectRef":{"name":"a"}}` + "\n"
	log := auditLog{file: filepath.Join(t.TempDir(), "audit.log")}
	for _, content := range []string{line + line[:60], line + line[:60] + line} {
		testbed.Must(t, os.WriteFile(log.file, []byte(content), 0o600))
		entries, err := log.read()
		if err != nil || len(entries) != 1 || entries[0].Verb != "delete" {
			t.Fatalf("got %v and %v, want one deletion", entries, err)
		}
	}
}

func TestEachDifferenceFromTheModelIsNamed(t *testing.T) {
	got := compare(facts{"a": "1", "b": "1", "c": "1"}, facts{"a": "1", "b": "2", "d": "1"})
	if want := []string{`b is "2", want "1"`, "c is missing", `d should be gone, and is "1"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestGrowthIsToldFromNoise(t *testing.T) {
	series := func(step sample) (samples []sample) {
		for i := range 11 {
			samples = append(samples, sample{20<<20 + i*step.heap, 500 + i*step.goroutines})
		}
		return samples
	}
	noisy := series(sample{})
	noisy[0], noisy[10] = sample{5 << 20, 100}, sample{40 << 20, 900}
	testbed.Must(t, flat(noisy))
	for _, step := range []sample{{heap: 512 << 10}, {goroutines: 2}} {
		if flat(series(step)) == nil {
			t.Errorf("a leak of %+v a checkpoint passed", step)
		}
	}
}
