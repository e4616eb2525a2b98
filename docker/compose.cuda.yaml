# To use it, add this line to .env: COMPOSE_FILE=compose.yaml:compose.cuda.yaml
x-gpu: &gpu
  build: { target: cuda }
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  server: *gpu
  worker: *gpu
