package subscription

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	appsv1 "github.com/axlefleet/axle/apis/apps/v1"
	"github.com/axlefleet/axle/pkg/source"
)

const (
	// A source whose content is broken is polled every eagerInterval for eagerPeriod: someone is probably fixing it.
	eagerInterval = time.Second
	eagerPeriod   = 10 * time.Minute

	highInterval, lowInterval = 2 * time.Second, time.Hour

	secretKind, configMapKind = "Secret", "ConfigMap"
)

// settings is the data of a Secret or ConfigMap, kept until its metadata shows a change.
type settings struct {
	resourceVersion string
	data            map[string]string
}

type settingsKey struct {
	kind string
	types.NamespacedName
}

// data reads a Secret or ConfigMap that field names. No name gives no data.
func (p *pass) data(ctx context.Context, field, kind, namespace, name string) (map[string]string, error) {
	if name == "" {
		return map[string]string{}, nil
	}
	key := settingsKey{kind, types.NamespacedName{Namespace: namespace, Name: name}}
	cached := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
	err := p.cache.Get(ctx, key.NamespacedName, cached)
	if err == nil && cached.ResourceVersion != p.memory.settings[key].resourceVersion {
		p.memory.settings[key], err = p.readSettings(ctx, key)
	}
	if apierrors.IsNotFound(err) {
		delete(p.memory.settings, key)
		return nil, faultf(appsv1.ReasonChannelInvalid, "%s: there is no %s %s", field, kind, key.NamespacedName)
	}
	return p.memory.settings[key].data, err
}

func (p *pass) readSettings(ctx context.Context, key settingsKey) (settings, error) {
	if key.kind == configMapKind {
		var configMap corev1.ConfigMap
		err := p.live.Get(ctx, key.NamespacedName, &configMap)
		return settings{configMap.ResourceVersion, configMap.Data}, err
	}
	var secret corev1.Secret
	err := p.live.Get(ctx, key.NamespacedName, &secret)
	data := map[string]string{}
	for name, value := range secret.Data {
		data[name] = string(value)
	}
	return settings{secret.ResourceVersion, data}, err
}

// request says how to reach a Channel and how often. The caller adds what to read from it.
func (p *pass) request(ctx context.Context, channel *appsv1.Channel) (source.Request, error) {
	request := source.Request{Interval: p.interval(channel), Refresh: p.sub.Annotations[appsv1.AnnotationManualRefresh]}
	if request.Interval == 0 {
		request.Refresh = p.readFor(channel)
	}
	secret, err := p.data(ctx, "spec.secretRef", secretKind, channel.Namespace, nameOf(channel.Spec.SecretRef))
	if err != nil {
		return request, err
	}
	config, err := p.data(ctx, "spec.configMapRef", configMapKind, channel.Namespace, nameOf(channel.Spec.ConfigMapRef))
	if err != nil {
		return request, err
	}
	request.Spec = source.Spec{URL: strings.TrimSpace(channel.Spec.Pathname), Credentials: credentials(channel, secret, config)}
	if c := &request.Spec.Credentials; c.SSHKey != "" && c.KnownHosts == "" {
		c.KnownHosts, c.PinFirstHostKey = strings.Join(p.sub.Status.KnownHosts, "\n"), true
	}
	if !takesWebhooks(channel) || p.rateOff(channel) {
		return request, nil
	}
	name := channel.Annotations[appsv1.AnnotationWebhookSecret]
	webhook, err := p.data(ctx, "annotation webhook-secret", secretKind, channel.Namespace, name)
	request.Webhook = &source.WebhookSecrets{Any: strings.TrimSpace(webhook["secret"])}
	if err == nil && name != "" && request.Webhook.Any == "" {
		return request, faultf(appsv1.ReasonChannelInvalid, `annotation webhook-secret: Secret %s/%s has no key "secret"`, channel.Namespace, name)
	}
	return request, err
}

func credentials(channel *appsv1.Channel, secret, config map[string]string) source.Credentials {
	data := map[string]string{}
	maps.Copy(data, config)
	maps.Copy(data, secret)
	// Values made with echo or an editor end in a newline, which no server takes as part of them.
	line := func(key string) string { return strings.TrimRight(secret[key], "\r\n") }
	return source.Credentials{
		Username:           cmp.Or(line("user"), line("username"), line("AccessKeyID")),
		Password:           cmp.Or(line("accessToken"), line("password"), line("SecretAccessKey")),
		AuthHeader:         line("authHeader"),
		DockerConfig:       secret[corev1.DockerConfigJsonKey],
		Region:             line("Region"),
		SSHKey:             secret["sshKey"],
		SSHPassphrase:      line("passphrase"),
		ClientCert:         secret["clientCert"],
		ClientKey:          secret["clientKey"],
		KnownHosts:         data["known_hosts"],
		CA:                 data["caCerts"],
		Proxy:              strings.TrimSpace(data["proxy"]),
		PlainHTTP:          isTrue(data["plainHTTP"]),
		InsecureSkipVerify: channel.Spec.InsecureSkipVerify || isTrue(data["insecureSkipVerify"]),
	}
}

// interval is how often to poll a Channel; zero is never.
func (p *pass) interval(channel *appsv1.Channel) time.Duration {
	interval := p.options.PollInterval
	switch rate := strings.ToLower(channel.Annotations[appsv1.AnnotationReconcileRate]); {
	case time.Since(p.memory.brokenSince) < eagerPeriod:
		return min(interval, eagerInterval)
	case p.rateOff(channel):
		return 0
	case rate == "low" || takesWebhooks(channel): // A push can be lost.
		return lowInterval
	case rate == "high":
		return min(interval, highInterval)
	}
	return interval
}

func (p *pass) rateOff(channel *appsv1.Channel) bool {
	return strings.EqualFold(channel.Annotations[appsv1.AnnotationReconcileRate], "off") ||
		strings.EqualFold(p.sub.Annotations[appsv1.AnnotationReconcileRate], "off")
}

func takesWebhooks(channel *appsv1.Channel) bool {
	return channel.Spec.Type.Canonical() == appsv1.ChannelGit && isTrue(channel.Annotations[appsv1.AnnotationWebhookEnabled])
}

func isTrue(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "true") }

func nameOf(ref *corev1.ObjectReference) string {
	if ref == nil {
		return ""
	}
	return ref.Name
}

func filterName(sub *appsv1.Subscription) string {
	if filter := sub.Spec.PackageFilter; filter != nil && filter.FilterRef != nil {
		return filter.FilterRef.Name
	}
	return ""
}
