package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenantv1beta1 "github.com/axlefleet/axle/apis/tenantoperator/v1beta1"
	tenantv1beta3 "github.com/axlefleet/axle/apis/tenantoperator/v1beta3"
	"github.com/axlefleet/axle/pkg/hub/integration/settings"
	"github.com/axlefleet/axle/pkg/tenancy"
)

const (
	inFlight      = 16
	problemsShown = 3
)

// Mark is the description of every object that Axle makes. One that lacks it is never changed.
const Mark = "Managed by Axle"

var (
	// ErrForeign from Object.Ensure means that the name is taken. Nothing may then be built on that object.
	ErrForeign = errors.New("exists and was not made by Axle")
	// ErrRejected means that the service will not have one object. The pass goes on.
	ErrRejected = errors.New("was rejected")
	// ErrUnknown means that the service does not know some member yet. That is told, and is no fault.
	ErrUnknown = errors.New("waits for members that are not known there")
)

// invalidError is a fault that only an edit of the IntegrationConfig can mend.
type invalidError struct{ error }

// Invalid blames a field of the IntegrationConfig, so that the pass is not tried again.
func Invalid(field string, cause error) error {
	return invalidError{fmt.Errorf("%s: %w", field, cause)}
}

// Object is something that should exist in a service.
type Object struct {
	// Kind is one word, and Name one line.
	Kind, Name string
	// Want is all that Ensure goes by. While it stays the same, the object is looked at only now and then.
	Want any
	// Ensure reads the object and writes it if it differs.
	Ensure func(context.Context) error
}

func key(kind, name string) string { return kind + " " + name }

// Pass is one round with a service.
type Pass struct {
	Client client.Client
	HTTP   *http.Client
	Config *tenantv1beta1.IntegrationConfig
	// Tenants are those that are not being deleted, by name. They are shared with the cache.
	Tenants []tenantv1beta3.Tenant

	mu              sync.Mutex
	memory          *memory
	wanted, foreign sets.Set[string]
	problems, notes []string
	secrets         []string
}

func newPass(c client.Client, config *tenantv1beta1.IntegrationConfig, m *memory) *Pass {
	return &Pass{Client: c, Config: config, memory: m, wanted: sets.New[string](), foreign: sets.New[string]()}
}

// Refuse records something that cannot be done. The rest goes ahead.
func (p *Pass) Refuse(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}

// Hide keeps a credential out of the status and the log, should the service repeat it.
func (p *Pass) Hide(secret string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if secret != "" {
		p.secrets = append(p.secrets, secret)
	}
}

// Made tells whether an earlier pass wanted the object.
func (p *Pass) Made(kind, name string) bool { return p.memory.ledger.keys.Has(key(kind, name)) }

// Foreign tells whether Ensure found the object to be another's.
func (p *Pass) Foreign(kind, name string) bool { return p.foreign.Has(key(kind, name)) }

// Spare keeps from Prune the objects whose names have the prefix, for when it is not known whether they are wanted.
func (p *Pass) Spare(kind, prefix string) {
	prefix = key(kind, prefix)
	for k := range p.memory.ledger.keys {
		if strings.HasPrefix(k, prefix) {
			p.wanted.Insert(k)
		}
	}
}

// Ensure brings about objects that do not depend on each other. An error is the whole service's, and ends the pass.
func (p *Pass) Ensure(ctx context.Context, objects []Object) error {
	var due []Object
	digests := map[string]string{}
	for _, obj := range objects {
		want, err := json.Marshal(obj.Want)
		if err != nil {
			return err
		}
		k := key(obj.Kind, obj.Name)
		p.wanted.Insert(k)
		if digests[k] = fmt.Sprintf("%.12x", sha256.Sum256(want)); digests[k] != p.memory.right[k] {
			delete(p.memory.right, k)
			due = append(due, obj)
		}
	}
	// Listed before they are made, so that a kill leaves nothing unaccounted for.
	if err := p.memory.ledger.save(ctx, p.memory.ledger.keys.Union(p.wanted)); err != nil {
		return err
	}
	return inParallel(ctx, due, func(ctx context.Context, obj Object) error {
		k := key(obj.Kind, obj.Name)
		return p.record(k, obj.Ensure(ctx), func() { p.memory.right[k] = digests[k] })
	})
}

// Remover deletes objects of one kind. It passes over one that is absent or another's.
type Remover struct {
	Kind   string
	Remove func(ctx context.Context, name string) error
}

// Prune removes what earlier passes wanted and this one did not, kind by kind.
func (p *Pass) Prune(ctx context.Context, removers ...Remover) error {
	stale, left := sets.List(p.memory.ledger.keys.Difference(p.wanted)), p.memory.ledger.keys.Clone()
	for _, k := range stale {
		delete(p.memory.right, k)
	}
	for _, remover := range removers {
		err := inParallel(ctx, stale, func(ctx context.Context, k string) error {
			name, matches := strings.CutPrefix(k, key(remover.Kind, ""))
			if !matches {
				return nil
			}
			return p.record(k, remover.Remove(ctx, name), func() { left.Delete(k) })
		})
		if err != nil {
			return err
		}
	}
	return p.memory.ledger.save(ctx, left)
}

// record files the outcome for one object, and returns it if it concerns the whole service.
func (p *Pass) record(k string, outcome error, succeeded func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case outcome == nil:
		succeeded()
	case errors.Is(outcome, ErrUnknown):
		p.notes = append(p.notes, k+" "+outcome.Error())
	case errors.Is(outcome, ErrForeign):
		p.foreign.Insert(k)
		fallthrough
	case errors.Is(outcome, ErrRejected):
		p.problems = append(p.problems, k+" "+outcome.Error())
	default:
		return outcome
	}
	return nil
}

// inParallel does the first item alone: an outage then costs one request, and is always told in the same words.
func inParallel[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	if len(items) == 0 {
		return nil
	}
	if err := do(ctx, items[0]); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for _, item := range items[1:] {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, item)
		})
	}
	return group.Wait()
}

// explain words a failure with no credential in it, and nothing that differs from one try to the next.
func (p *Pass) explain(err error) error {
	if err == nil || errors.As(err, new(invalidError)) {
		return err
	}
	text := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok {
		text = "no answer: " + request.Err.Error()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		text = "no answer: " + network.Err.Error()
	}
	return errors.New(p.redact(text))
}

func (p *Pass) redact(text string) string {
	for _, secret := range p.secrets {
		text = strings.ReplaceAll(text, secret, "(hidden)")
	}
	return text
}

func (p *Pass) condition(name string, failure error) settings.Condition {
	switch {
	case errors.As(failure, new(invalidError)):
		return settings.Condition{Type: name, Reason: settings.ReasonInvalidSpec, Message: failure.Error()}
	case failure != nil:
		return settings.Condition{Type: name, Reason: settings.ReasonUnavailable, Message: failure.Error()}
	case len(p.problems) > 0:
		return settings.Condition{Type: name, Reason: settings.ReasonRefused, Message: p.redact(firstFew(p.problems))}
	}
	message := fmt.Sprintf("tenants: %d", len(p.Tenants))
	if len(p.notes) > 0 {
		message += "; " + firstFew(p.notes)
	}
	return settings.Condition{Type: name, Holds: true, Reason: settings.ReasonSynced, Message: message}
}

func firstFew(lines []string) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	if len(lines) > problemsShown {
		lines = append(lines[:problemsShown], fmt.Sprintf("and %d more", len(lines)-problemsShown))
	}
	return strings.Join(lines, "; ")
}

// RoleName names a tenant's role, alike in every service so that one's tokens mean something to another.
func RoleName(tenant string, role tenancy.Role) string { return tenant + "-" + string(role) }
