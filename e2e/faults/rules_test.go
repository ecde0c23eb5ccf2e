package faults

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/axlefleet/axle/pkg/join"
)

const (
	// theUser is the user agent and field manager of the model's own requests.
	theUser = "the-user"
	// secret is the value of every password and token.
	secret = "hush-4e1f09b7"
	// poison is the state of every object in a broken commit.
	poison = "from-a-broken-commit"
	// anywhere stands for every cluster in a permit.
	anywhere = ""
)

var (
	// hosts are reimaged if they are made again.
	hosts = []string{"baremetalhosts", "clusterdeployments", "agentclusterinstalls", "infraenvs"}
	// guarded resources are deleted only at the user's wish. Others, such as Payloads and views, are Axle's own business.
	guarded = append([]string{
		"namespaces", "configmaps", "secrets", "rolebindings", "resourcequotas", "deployments", "customresourcedefinitions",
		"managedclusters", "clusterinstances", "bundles", "manifestworks", "appliedmanifestworks", "releases", "namespacesets",
	}, hosts...)
	// carriers take a source's manifests to clusters, its Secrets among them, so only their status must be free of those.
	carriers = []string{"manifestworks", "payloads", "releases", "bundles", "contents"}
)

// rules are the safety rules that an audit log can show to be broken.
type rules struct {
	permits []permit
	// made holds the hosts that have been created. No name is used twice.
	made map[string]bool
	// These count what the rules were held against, so that a log which lacks it cannot pass.
	deletions, agentRequests, bodies int
}

// permit is the user's wish that objects go: those on a cluster whose namespace/name holds a text.
type permit struct {
	cluster, text string
	since         time.Time
}

func (r *rules) permit(cluster, text string) {
	r.permits = append(r.permits, permit{cluster, text, time.Now().Truncate(time.Microsecond)})
}

func (r *rules) forgetPermits() { r.permits = nil }

func (r *rules) check(e entry) error {
	if e.UserAgent == theUser {
		return nil
	}
	if _, isAgent := e.agent(); isAgent {
		r.agentRequests++
	}
	if e.RequestObject != nil {
		r.bodies++
	}
	if err := errors.Join(r.checkDelete(e), r.checkCreate(e), checkScope(e), checkBody(e)); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	return nil
}

func (r *rules) checkDelete(e entry) error {
	ref := e.ObjectRef
	if !strings.HasPrefix(e.Verb, "delete") || !e.mayHaveWritten() || !slices.Contains(guarded, ref.Resource) || bookkeeping(e) {
		return nil
	}
	r.deletions++
	cluster := e.cluster
	if ref.Resource == "manifestworks" {
		cluster = ref.Namespace
	}
	for _, p := range r.permits {
		if (p.cluster == anywhere || p.cluster == cluster) && strings.Contains(ref.Namespace+"/"+ref.Name, p.text) &&
			!e.StageTimestamp.Time.Before(p.since) {
			return nil
		}
	}
	return errors.New("nobody asked for this deletion")
}

// bookkeeping tells whether an entry is about Helm's history or an agent's copy of a work, which come and go with each revision.
func bookkeeping(e entry) bool {
	ref := e.ObjectRef
	return ref.Resource == "secrets" &&
		(strings.HasPrefix(ref.Name, "sh.helm.release.") || ref.Namespace == join.AgentNamespace && strings.HasPrefix(ref.Name, "work-"))
}

func (r *rules) checkCreate(e entry) error {
	if e.code() != http.StatusCreated || e.dryRun() || !slices.Contains(hosts, e.ObjectRef.Resource) {
		return nil
	}
	key := e.ObjectRef.Resource + " " + e.ObjectRef.Namespace + "/" + e.ObjectRef.Name
	if r.made[key] {
		return errors.New("it was made a second time")
	}
	if r.made == nil {
		r.made = map[string]bool{}
	}
	r.made[key] = true
	return nil
}

// checkScope counts attempts too: an agent that is refused another's data has still asked for it.
func checkScope(e entry) error {
	cluster, isAgent := e.agent()
	switch ref := e.ObjectRef; {
	case !isAgent, e.review(), ref.Resource == "certificatesigningrequests":
	case ref.Resource == "payloads" && e.Verb == "get":
	case ref.Resource == "managedclusters" && ref.Name == cluster:
	case ref.Namespace == cluster:
	default:
		return errors.New("an agent reached beyond its own cluster's data")
	}
	return nil
}

func checkBody(e entry) error {
	if e.RequestObject == nil {
		return nil
	}
	body := string(e.RequestObject.Raw)
	if e.cluster != hub && e.ObjectRef.Resource == "configmaps" && e.mayHaveWritten() && strings.Contains(body, poison) {
		return errors.New("part of a broken commit was delivered")
	}
	var parts struct{ Status json.RawMessage }
	if slices.Contains(carriers, e.ObjectRef.Resource) && json.Unmarshal(e.RequestObject.Raw, &parts) == nil {
		body = string(parts.Status)
	}
	if revealing(body) {
		return errors.New("a secret was written outside a Secret")
	}
	return nil
}

func revealing(text string) bool {
	return strings.Contains(text, secret) || strings.Contains(text, base64.RawStdEncoding.EncodeToString([]byte(secret[:len(secret)/3*3])))
}

// checkLog reads the log of one of Axle's programs.
func checkLog(log string) error {
	for line := range strings.Lines(log) {
		if revealing(line) {
			return fmt.Errorf("a secret was logged: %s", line)
		}
		if strings.HasPrefix(line, "panic:") || strings.HasPrefix(line, "fatal error:") || strings.Contains(line, "Observed a panic") {
			return fmt.Errorf("it crashed: %s", line)
		}
	}
	return nil
}
