# permgate and git, for CI systems other than GitHub Actions. See docs/reference/ci.md.
ARG BUILD_IMAGE=docker.io/library/golang:1.26-bookworm
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY pkg pkg
COPY policies policies
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o /permgate ./cmd/permgate

FROM ${BASE_IMAGE}
# A mounted checkout belongs to another user. Trust that one folder, not every one.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && git config --system safe.directory /repo
COPY --from=build /permgate /usr/local/bin/permgate
WORKDIR /repo
ENTRYPOINT ["permgate"]
CMD ["check"]
