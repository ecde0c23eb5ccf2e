package console

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/axlefleet/axle/pkg/daemon"
)

// Program is axle-hub console, which many people share.
func Program() daemon.Program {
	options, listen := OIDC{ClientSecret: os.Getenv("AXLE_OIDC_CLIENT_SECRET")}, ""
	return daemon.Program{
		Name: "axle-hub console",
		AddFlags: func(flags *pflag.FlagSet) {
			flags.StringVar(&listen, "listen", ":8080", "the address to serve plain HTTP on, behind a proxy that ends TLS")
			flags.StringVar(&options.PublicURL, "public-url", "", "where browsers reach the console; register PUBLIC-URL/callback with the issuer")
			flags.StringVar(&options.Issuer, "oidc-issuer", "", "the URL of the OpenID Connect issuer")
			flags.StringVar(&options.ClientID, "oidc-client-id", "axle-console", "the client's ID; its secret is $AXLE_OIDC_CLIENT_SECRET")
			flags.StringSliceVar(&options.Scopes, "oidc-scopes", []string{"email", "profile"}, "the scopes to ask for besides openid; groups is added if the issuer offers it")
			flags.StringVar(&options.UsernameClaim, "oidc-username-claim", "email", "the claim that names the user")
			flags.StringVar(&options.UsernamePrefix, "oidc-username-prefix", "", "put before the user's name")
			flags.StringVar(&options.GroupsClaim, "oidc-groups-claim", "groups", "the claim that lists the user's groups")
			flags.StringVar(&options.GroupsPrefix, "oidc-groups-prefix", "", "put before each group's name")
		},
		Validate: func() error {
			_, publicErr := secureURL("--public-url", options.PublicURL)
			_, issuerErr := secureURL("--oidc-issuer", options.Issuer)
			return errors.Join(publicErr, issuerErr)
		},
		Run: func(ctx context.Context, config *rest.Config) error {
			server, err := Shared(ctx, config, options)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return err
			}
			return server.Serve(ctx, listener)
		},
	}
}
