package showback

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	axlev1alpha1 "github.com/axlefleet/axle/apis/axlefleet/v1alpha1"
)

// Askers may not watch CostQueries, since that would show them other people's.
const (
	answerPoll    = 25 * time.Millisecond
	answerTimeout = 30 * time.Second
)

// Ask puts a question to the hub, with the client's own rights.
func Ask(ctx context.Context, hub client.Client, spec axlev1alpha1.CostQuerySpec) (Report, error) {
	query := &axlev1alpha1.CostQuery{ObjectMeta: metav1.ObjectMeta{Name: strings.ToLower(rand.Text())}, Spec: spec}
	if err := hub.Create(ctx, query); err != nil {
		return Report{}, err
	}
	err := wait.PollUntilContextTimeout(ctx, answerPoll, answerTimeout, false, func(ctx context.Context) (bool, error) {
		err := hub.Get(ctx, client.ObjectKeyFromObject(query), query)
		return query.Status.Report != nil || query.Status.Error != "", err
	})
	switch {
	case err != nil:
		return Report{}, fmt.Errorf("the hub did not answer; is its showback controller running? %w", err)
	case query.Status.Error != "":
		return Report{}, errors.New(query.Status.Error)
	}
	return Unpack(query.Status.Report)
}
