apiVersion: v2
name: metallb
version: 1.0.0
description: A stand-in that brings the kind IPAddressPool, and does none of the real one's work
