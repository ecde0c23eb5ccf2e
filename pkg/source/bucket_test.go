package source

import (
	"fmt"
	"testing"

	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

func TestBucket(t *testing.T) {
	t.Parallel()
	bucket := sourcetest.NewBucket(t)
	want, objects := files{}, files{"production-old/a": "other"}
	for i := range 1010 { // A page of a listing holds 1,000.
		name := fmt.Sprintf("%d/a b+%d.yaml", i%3, i)
		want[name], objects["production/"+name] = fmt.Sprint(i), fmt.Sprint(i)
	}
	bucket.Put(objects)
	f, spec := newFetcher(Options{}), Spec{Kind: Bucket, URL: bucket.URL, Prefix: "/production", Credentials: Credentials{Username: bucket.AccessKeyID, Password: bucket.SecretAccessKey}}
	snapshot := refetch(t, f, spec, nil)
	wantFiles(t, snapshot, want)
	if refetch(t, f, spec, snapshot) != snapshot {
		t.Error("a poll with no change made a snapshot")
	}

	bucket.Put(files{"production/0/a b+0.yaml": "x"})
	bucket.Remove("production/1/a b+1.yaml")
	want["0/a b+0.yaml"] = "x"
	delete(want, "1/a b+1.yaml")
	wantFiles(t, refetch(t, f, spec, snapshot), want)

	_, err := newFetcher(Options{MaxFiles: 1000}).fetch(t.Context(), spec, nil)
	wantError(t, err, "limit of 1000 files")
	if n := bucket.Requests(".yaml"); n != 1011 {
		t.Errorf("downloaded %d objects, want each once and the changed one again", n)
	}

	wantRefused(t, Spec{Kind: Bucket, URL: bucket.URL + "typo", Credentials: spec.Credentials}, "NoSuchBucket")
	wantRefused(t, Spec{Kind: Bucket, URL: bucket.Server.URL}, "names no bucket")
	spec.Credentials.Password = "wrong"
	wantRefused(t, spec, "authentication failed")
}
