FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/bin/hearth ./cmd/hearth \
    && mkdir /out/empty

# The binary holds its own time zones and web pages, so it needs only the certificate authorities.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/hearth /usr/local/bin/hearth
COPY --from=build --chown=65532:65532 /out/empty /data
COPY --from=build --chown=65532:65532 /out/empty /tmp
ENV PATH=/usr/local/bin
USER 65532:65532
WORKDIR /data
EXPOSE 8080 9090
ENTRYPOINT ["hearth"]
