services:
  inglenook:
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    image: inglenook
    # The certificate names the machine's own addresses, and callers are told apart by theirs.
    network_mode: host
    user: "1000:1000"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 45s
    volumes:
      - inglenook-home:/inglenook
      - inglenook-models:/models
    healthcheck:
      test: ["CMD", "python", "-m", "deploy.healthcheck"]
      interval: 60s
      timeout: 20s
      start_period: 30m
    logging:
      driver: json-file
      options:
        max-size: 1m
        max-file: "2"

volumes:
  inglenook-home:
    name: inglenook-home
  inglenook-models:
    name: inglenook-models
