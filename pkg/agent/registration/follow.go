package registration

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
)

const watchSpan = 5 * time.Minute

var errWatchEnded = errors.New("the watch ended")

type watchable interface {
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// follow shows an object's present state and then its changes to see, until that returns true or the watch ends.
// An informer would hide the refusals that precede admission behind a back-off of up to a minute.
func follow(ctx context.Context, objects watchable, name string, see func(watch.Event) (bool, error)) error {
	span := wait.Jitter(watchSpan, 1)
	ctx, cancel := context.WithTimeout(ctx, span+requestTimeout)
	defer cancel()
	events, err := objects.Watch(ctx, metav1.ListOptions{
		FieldSelector:  fields.OneTermEqualSelector(metav1.ObjectNameField, name).String(),
		TimeoutSeconds: new(int64(span.Seconds())),
		// From the server's cache as it is. Asking for the very latest times out where etcd sends no progress reports.
		ResourceVersion: "0",
	})
	if err != nil {
		return err
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		if done, err := see(event); done || err != nil {
			return err
		}
	}
	return errWatchEnded
}
