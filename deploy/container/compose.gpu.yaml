# It needs NVIDIA's driver and its Container Toolkit.
services:
  inglenook:
    extends:
      file: compose.yaml
      service: inglenook
    build:
      args:
        EXTRAS: cuda
    image: inglenook-gpu
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, compute, utility]

volumes:
  inglenook-home:
    name: inglenook-home
  inglenook-models:
    name: inglenook-models
