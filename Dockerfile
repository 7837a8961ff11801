FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags "-s -w" -o /govlint ./cmd/govlint

FROM debian:bookworm-slim
# git serves --since and --staged. A mounted checkout belongs to another user, which git would refuse.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/* \
 && git config --system safe.directory /project \
 && useradd --create-home --uid 10001 govlint \
 && install -d -o govlint /project
COPY --from=build /govlint /usr/local/bin/govlint
USER govlint
WORKDIR /project
EXPOSE 8765
ENTRYPOINT ["govlint"]
CMD ["check"]
