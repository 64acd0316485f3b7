import { beforeAll, expect, test } from '@jest/globals';
import { APPS, containing, MODES, Platform, publishTemplates, staged } from '../../fixtures/platform.ts';
import { SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

beforeAll(() => publishTemplates(fleet));

test.concurrent.each(MODES)(
  'a bad change in a ConfigMap is rolled back on the canary, and a good one soaks (%s)',
  async (mode) => {
    const platform = await Platform.create(fleet, mode);
    const metadata = { namespace: SYSTEM_NAMESPACE, name: platform.name };
    const setValues = (values) => hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { values } });
    const service = { valuesFrom: [{ kind: 'ConfigMap', ...metadata }] };
    await setValues('outcome: ready');
    await platform.deploy(service);
    await platform.declare(service, staged({ soak: '1h' }, { rollbackOnFailure: true }));
    await platform.reaches('Complete');

    await setValues('outcome: failed');
    await platform.reaches('RolledBack', `beachhead retry mcs/${platform.name}`);
    expect(await platform.revisions()).toEqual([3, 1]);
    const waited = await platform.cli('wait');
    expect(waited).toEqual({ code: 1, output: containing(`Deployment ${platform.name}/web`) });
    expect(waited.output).not.toMatch(/profile/i);

    await setValues('message: better');
    await platform.reaches('Soaking', 'stage "canary" soaks until');
    expect(await platform.revisions()).toEqual([4, 1]);
    expect((await platform.cli('status')).output).toContain('stage "canary" soaks until');
  },
);
