package site_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/axlefleet/axle/apis/siteconfig/v1alpha1"
	"github.com/axlefleet/axle/internal/testbed"
	"github.com/axlefleet/axle/pkg/site"
)

func TestAMemoChangesNoRendering(t *testing.T) {
	ci, ref := everyField(t), v1alpha1.Reference{Namespace: "edge", Name: "own"}
	ci.Spec.AdditionalNTPSources = []string{"b.example.com", "a.example.com"}
	ci.Spec.TemplateRefs = append(ci.Spec.TemplateRefs, ref)
	memo := site.Memo{}
	// The nodes' templates print the list that one of these sorts.
	for _, value := range []string{"old", "new", "{{ sortAlpha .Spec.AdditionalNTPSources | first }}", "new"} {
		own, err := site.ParseTemplates(ref.Namespace, ref.Name, map[string]string{
			"Key": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes, namespace: edge}\ndata:\n  value: " + value,
		})
		testbed.Must(t, err)
		in := site.Inputs{Templates: map[v1alpha1.Reference]*site.Templates{ref: own}}
		for _, in.ReleaseImage = range []string{"one", "two"} {
			in.Memo = nil
			want, err := site.Render(ci, in)
			testbed.Must(t, err)
			in.Memo = memo
			got, err := site.Render(ci, in)
			testbed.Must(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", value, diff)
			}
		}
	}
}
