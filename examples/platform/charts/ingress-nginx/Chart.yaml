apiVersion: v2
name: ingress-nginx
version: 1.0.0
description: A stand-in that has a controller, and does none of the real one's work
