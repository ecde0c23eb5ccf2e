package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fleetv1 "github.com/axlefleet/axle/apis/fleet/v1alpha1"
	"github.com/axlefleet/axle/pkg/bundle"
	"github.com/axlefleet/axle/pkg/kube"
	"github.com/axlefleet/axle/pkg/source"
	"github.com/axlefleet/axle/pkg/template"
)

const (
	defaultScanInterval = 15 * time.Minute
	pushRetry           = time.Minute
)

// imageScanReconciler finds the newest tag of an image. The GitRepo's controller commits it.
type imageScanReconciler struct {
	*hub
	images *source.Subscriber
}

func (r *imageScanReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named("fleet-imagescan").
		For(&fleetv1.ImageScan{}, edited).
		WatchesRawSource(r.images).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.inWorkspace(&fleetv1.ImageScanList{})), builder.OnlyMetadata).
		Complete(reconciler(r.fleet, untimed(r.converge), r.images.Forget))
}

func (r *imageScanReconciler) converge(ctx context.Context, scan *fleetv1.ImageScan) error {
	pass := r.images.Begin(client.ObjectKeyFromObject(scan))
	defer pass.End()
	if scan.Spec.Suspend {
		return nil
	}
	found, fault := r.newest(ctx, scan, pass)
	if errors.Is(fault, source.ErrPending) || retryable(fault) != nil {
		return retryable(fault)
	}
	return kube.UpdateStatus(ctx, r.fleet, scan, func() {
		status := &scan.Status
		if fault == nil && (found.LatestImage != status.LatestImage || found.LatestDigest != status.LatestDigest) {
			found.Conditions, found.LastScanTime = status.Conditions, new(metav1.Now())
			*status = found
		}
		status.ObservedGeneration = scan.Generation
		conditions{&status.Conditions, scan.Generation}.outcome(fleetv1.ConditionImageScanned, fault)
	})
}

func (r *imageScanReconciler) newest(ctx context.Context, scan *fleetv1.ImageScan, pass *source.Pass) (found fleetv1.ImageScanStatus, err error) {
	repository, err := name.NewRepository(scan.Spec.Image)
	if err != nil {
		return found, fmt.Errorf("spec.image: %w", err)
	}
	request := source.Request{Spec: source.Spec{Kind: source.ImageTags, URL: scan.Spec.Image}, Interval: scan.Spec.Interval.Or(defaultScanInterval)}
	if ref := scan.Spec.SecretRef; ref != nil {
		keys, err := r.secretOr(ctx, "spec.secretRef", scan.Namespace, ref.Name, "", "")
		if err != nil {
			return found, err
		}
		request.Spec.Credentials = source.Credentials{DockerConfig: keys[corev1.DockerConfigJsonKey], CA: keys["cacerts"], PlainHTTP: keys["basicHTTP"] == "true"}
	}
	tags, err := pass.Get(request)
	if err != nil {
		return found, err
	}
	if request.Spec.Tag, err = bundle.NewestTag(tags.Tags, scan.Spec.Policy); err != nil {
		return found, err
	}
	request.Spec.Kind = source.ImageDigest
	image, err := pass.Get(request)
	if err != nil {
		return found, err
	}
	return fleetv1.ImageScanStatus{
		CanonicalImageName: repository.Name(), LatestTag: request.Spec.Tag, LatestImage: scan.Spec.Image + ":" + request.Spec.Tag, LatestDigest: image.Revision,
	}, nil
}

// writeImageScans keeps one ImageScan for each that a bundle's file lists. They go with the Bundle.
func (r *gitRepoReconciler) writeImageScans(ctx context.Context, repo *fleetv1.GitRepo, b *fleetv1.Bundle, specs []fleetv1.ImageScanSpec) error {
	for i := 0; ; i++ {
		scan := &fleetv1.ImageScan{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: bundle.JoinName("imagescan", b.Name, strconv.Itoa(i))}}
		err := r.fleet.Get(ctx, client.ObjectKeyFromObject(scan), scan)
		exists := err == nil
		switch {
		case client.IgnoreNotFound(err) != nil:
		case i >= len(specs) && (!exists || scan.Spec.GitRepoName != repo.Name):
			return nil
		case i >= len(specs):
			err = r.fleet.Delete(ctx, scan)
		default:
			spec := specs[i]
			spec.GitRepoName = repo.Name
			same := equality.Semantic.DeepEqual(spec, scan.Spec)
			scan.Spec = spec
			scan.OwnerReferences = []metav1.OwnerReference{{APIVersion: fleetv1.GroupVersion.String(), Kind: bundleKind.Kind, Name: b.Name, UID: b.UID}}
			if !exists {
				err = r.fleet.Create(ctx, scan)
			} else if !same {
				err = r.fleet.Update(ctx, scan)
			}
		}
		if err != nil {
			return err
		}
	}
}

// imageOutcome is what came of writing image tags to Git.
type imageOutcome struct {
	fault     error
	committed *metav1.Time
	wait      time.Duration
}

// commitImages pushes the newest tags to the marked values below dirs. It returns nil if no scan has found one.
func (r *gitRepoReconciler) commitImages(ctx context.Context, in *repoInputs, git source.Spec, dirs []string) (*imageOutcome, error) {
	var scans fleetv1.ImageScanList
	if err := r.client.List(ctx, &scans, client.InNamespace(in.repo.Namespace)); err != nil {
		return nil, err
	}
	values := bundle.ImageValues(in.repo.Name, scans.Items)
	if len(values) == 0 {
		return nil, nil
	}
	key, agreed := client.ObjectKeyFromObject(in.repo), fingerprint(in.snapshot.Revision, values, dirs)
	if last := r.tagged.get(key); last != nil && *last == agreed {
		return &imageOutcome{}, nil
	}
	files, fault := bundle.SetImages(in.snapshot, dirs, values)
	o := &imageOutcome{fault: fault}
	if fault == nil && len(files) > 0 {
		o = r.push(ctx, in, git, files)
	}
	if o.fault == nil && o.wait == 0 {
		r.tagged.put(key, &agreed)
	}
	return o, nil
}

func (r *gitRepoReconciler) push(ctx context.Context, in *repoInputs, git source.Spec, files bundle.Files) *imageOutcome {
	if last := in.repo.Status.LastSyncedImageScanTime; last != nil {
		if wait := time.Until(last.Add(in.spec.ImageScanInterval.Or(0))); wait > 0 {
			return &imageOutcome{wait: wait}
		}
	}
	if git.Branch == "" {
		return &imageOutcome{fault: errors.New("spec.revision: new image tags can only be committed to a branch")}
	}
	shape := cmp.Or(in.spec.ImageScanCommit, &fleetv1.CommitSpec{})
	commit := source.Commit{
		Parent: in.snapshot.Revision, Files: files,
		AuthorName: cmp.Or(shape.AuthorName, "Axle"), AuthorEmail: cmp.Or(shape.AuthorEmail, "axle@axlefleet.io"),
	}
	message, err := template.ParseText("spec.imageScanCommit.messageTemplate", cmp.Or(shape.MessageTemplate, "Update image tags"), template.Dialect{})
	if err == nil {
		commit.Message, err = message.Run(nil)
	}
	if err != nil {
		return &imageOutcome{fault: err}
	}
	switch _, err := r.store.Push(ctx, git, commit); {
	case errors.Is(err, source.ErrMoved):
		// The newer commit is on its way, and brings another pass.
		return &imageOutcome{wait: pushRetry}
	case err != nil:
		return &imageOutcome{fault: err, wait: pushRetry}
	}
	return &imageOutcome{committed: new(metav1.Now())}
}
