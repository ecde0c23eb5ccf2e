package appsub_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/internal/growth"
	"github.com/axlefleet/axle/pkg/appsub"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/source/sourcetest"
)

// manifests are spread over folders up to ten deep.
func manifests(folder string, count int) files {
	all := files{}
	for i := range count {
		name := fmt.Sprint(folder, strings.Repeat("level/", i%10), i, ".yaml")
		all[name] = configMap(fmt.Sprint("app-", i)) + fmt.Sprintf("data: {text: %s}\n", strings.Repeat(fmt.Sprint(i, " "), 100))
	}
	return all
}

func chartOf(version, templates int) files {
	all := manifests("templates/", templates)
	all["Chart.yaml"] = fmt.Sprintf("{apiVersion: v2, name: web, version: 1.0.%d}", version)
	return all
}

// channel returns a job that reads a Channel of some size afresh.
type channel func(b *testing.B, size int) func() (*appsub.Packages, error)

// BenchmarkChannel takes each type of Channel from its server to what one cluster gets.
func BenchmarkChannel(b *testing.B) {
	sub := &appsv1.Subscription{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	fetched := func(serve func(b *testing.B, size int) source.Spec) channel {
		return func(b *testing.B, size int) func() (*appsub.Packages, error) {
			spec := serve(b, size)
			return func() (*appsub.Packages, error) {
				snapshot, err := source.Fetch(b.Context(), spec)
				if err != nil {
					return nil, err
				}
				if spec.Kind != source.Chart {
					return appsub.Read(sub, appsub.Tree{Snapshot: snapshot, Dir: ".", Bucket: spec.Kind == source.Bucket})
				}
				chart, err := appsub.RepositoryChart(sub, snapshot)
				return &appsub.Packages{Charts: []appsub.Chart{chart}}, err
			}
		}
	}
	for _, c := range []struct {
		name  string
		usual int
		open  channel
	}{
		{"git/files", 500, fetched(gitFiles)}, {"git/commits", 20, fetched(gitHistory)},
		{"helm/templates", 500, fetched(helmTemplates)}, {"helm/versions", 30, fetched(helmVersions)},
		{"oci/templates", 500, fetched(ociTemplates)}, {"s3/objects", 100, fetched(bucketObjects)},
		{"namespace/deployables", 500, namespaceOf(sub)},
	} {
		growth.Run(b, c.name, c.usual, func(b *testing.B, size int) func() {
			read := c.open(b, size)
			return func() {
				packages, err := read()
				if err == nil {
					_, err = appsub.Render(sub, packages, target("east"))
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func gitFiles(b *testing.B, count int) source.Spec {
	repo := sourcetest.NewGit(b).Repo("web")
	repo.Commit(manifests("", count))
	return source.Spec{Kind: source.Git, URL: repo.URL}
}

// gitHistory names its first commit in short, which only the whole history can resolve.
func gitHistory(b *testing.B, commits int) source.Spec {
	repo := sourcetest.NewGit(b).Repo("web")
	first := repo.Commit(manifests("", 10))
	for i := range commits {
		repo.Commit(files{"a/b/c/version.yaml": configMap(fmt.Sprint("version-", i))})
	}
	return source.Spec{Kind: source.Git, URL: repo.URL, Commit: first[:10]}
}

func helmTemplates(b *testing.B, count int) source.Spec {
	charts := sourcetest.NewCharts(b)
	charts.Add(chartOf(0, count))
	return source.Spec{Kind: source.Chart, URL: charts.URL, Chart: "web"}
}

func helmVersions(b *testing.B, count int) source.Spec {
	charts := sourcetest.NewCharts(b)
	for version := range count {
		charts.Add(chartOf(version, 1))
	}
	return source.Spec{Kind: source.Chart, URL: charts.URL, Chart: "web", Version: "1.x"}
}

func ociTemplates(b *testing.B, count int) source.Spec {
	return source.Spec{Kind: source.Chart, URL: sourcetest.NewRegistry(b).PushChart("web", chartOf(0, count))}
}

func bucketObjects(b *testing.B, count int) source.Spec {
	bucket := sourcetest.NewBucket(b)
	bucket.Put(manifests("", count))
	return source.Spec{Kind: source.Bucket, URL: bucket.URL, Credentials: source.Credentials{Username: bucket.AccessKeyID, Password: bucket.SecretAccessKey}}
}

// namespaceOf offers Deployables that each depend on another.
func namespaceOf(sub *appsv1.Subscription) channel {
	return func(_ *testing.B, count int) func() (*appsub.Packages, error) {
		found := make([]appsv1.Deployable, count)
		for i := range found {
			d := &found[i]
			d.Namespace, d.Name, d.Spec.Template.Raw = "store", fmt.Sprint("app-", i), []byte(`{"apiVersion": "v1", "kind": "ConfigMap"}`)
			d.Spec.Dependencies = make([]appsv1.Dependency, 1)
			d.Spec.Dependencies[0].Name = fmt.Sprint("app-", i/2)
		}
		store := &appsv1.Channel{Spec: appsv1.ChannelSpec{Pathname: "store"}}
		return func() (*appsub.Packages, error) { return appsub.Deployables(sub, store, found) }
	}
}
