import { join } from 'node:path';

export function imageOf(app, { registry, tag }) {
  return `${registry}/beachhead-${app}:${tag}`;
}

/** The builder's arguments for each step of one image. A step that has no `failure` to report may fail. */
export function stepsFor(builder, app, request, root) {
  const { platforms, push, buildArgs, pushArgs } = request;
  const image = imageOf(app, request);
  const build = (...how) => ({
    args: [
      ...how,
      ...['--file', join(root, 'deploy', 'Dockerfile'), '--target', app],
      ...(platforms.length > 0 ? ['--platform', platforms.join(',')] : []),
      ...buildArgs,
      root,
    ],
    failure: `${image} was not ${how.includes('--push') ? 'built and pushed' : 'built'}. Its output above says why.`,
  });

  if (builder === 'docker') {
    if (pushArgs.length > 0) {
      throw new Error(
        'docker pushes as part of the build, so it takes no --push-arg. Use --builder-arg, or another --builder. ' +
          "A plain-HTTP registry goes in the engine's insecure-registries.",
      );
    }
    return [build('buildx', 'build', push ? '--push' : '--load', '--tag', image)];
  }

  // Without --layers, buildah would install and bundle anew for each app.
  const several = platforms.length > 1;
  const upload = {
    args: [...(several ? ['manifest', 'push', '--all'] : ['push']), ...pushArgs, image, `docker://${image}`],
    failure: `${image} was not pushed. Log in with "${builder} login", or for plain HTTP add --push-arg=--tls-verify=false.`,
  };
  return [
    // --manifest would add to the list of an earlier run, and fail on a plain image of that name.
    ...(several ? [{ args: ['manifest', 'rm', image] }, { args: ['rmi', image] }] : []),
    build('build', '--layers', several ? '--manifest' : '--tag', image),
    ...(push ? [upload] : []),
  ];
}

/** The lines that say how to use the images. */
export function nextSteps(request, hubApps) {
  const installable = request.apps.filter((app) => app !== 'agent');
  const wholeHub = hubApps.every((app) => installable.includes(app));
  const others = installable.filter((app) => !hubApps.includes(app));
  const install = (apps) => `  ${['beachhead install', ...apps].join(' ')} --image '${imageOf('{app}', request)}'`;
  const join = `  beachhead cluster join NAME --image ${imageOf('agent', request)}`;
  return [
    ...(request.push ? [] : ['The images are only on this machine. Add --push, or load them onto the nodes.']),
    ...(installable.length > 0 ? ['To install or upgrade:', install(wholeHub ? [] : installable)] : []),
    ...(wholeHub && others.length > 0 ? ['Only where you need them:', ...others.map((app) => install([app]))] : []),
    ...(request.apps.includes('agent') ? ['For a cluster in pull mode:', join] : []),
  ];
}
