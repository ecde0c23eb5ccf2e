# One static image for the hub and its agents. Go cross-compiles, so no platform needs an emulator.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, from which Go takes the version.
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/ ./cmd/axle-hub ./cmd/klusterlet

FROM scratch
LABEL org.opencontainers.image.title=Axle org.opencontainers.image.licenses=Apache-2.0
COPY LICENSE NOTICE /licenses/
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
ENV PATH=/usr/local/bin
# A number, so that the kubelet can check runAsNonRoot. Any other user works too, as OpenShift needs.
USER 65532:65532
CMD ["axle-hub"]
