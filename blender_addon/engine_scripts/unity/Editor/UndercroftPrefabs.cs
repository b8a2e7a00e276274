// SPDX-License-Identifier: 0BSD
// Copyright 2026 The Undercroft project. Unlike the add-on, this file is under the Zero-Clause BSD
// license: use it, change it and ship it in any game, with or without this notice.
using System;
using System.Collections.Generic;
using System.IO;
using System.Text;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

namespace Undercroft
{
    /// <summary>
    /// Makes a prefab with colliders, markers, lights and levels of detail beside each level that glTFast imports.
    /// glTFast's importer calls no model postprocessor, so the imported asset itself cannot be changed.
    /// </summary>
    public class UndercroftPrefabs : AssetPostprocessor
    {
        const string Suffix = ".undercroft.prefab";
        const int GlbLengthOffset = 12, GlbTextOffset = 20;
        const float FullMeshScreenHeight = 0.15f;

        [Serializable]
        public class Document { public Node[] nodes; }

        [Serializable]
        public class Node { public string name; public Extras extras; }

        [Serializable]
        public class Extras
        {
            public string uc_kind, uc_room, uc_engine, uc_json;
            public bool uc_shadows;
            public int uc_lod, uc_lightmap_size;
            public float uc_lod_begin, uc_lod_end;
        }

        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            foreach (var path in imported)
            {
                var extension = Path.GetExtension(path).ToLowerInvariant();
                if (extension == ".glb" || extension == ".gltf")
                    MakePrefab(path, extension == ".glb");
            }
        }

        static void MakePrefab(string path, bool isBinary)
        {
            var model = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            if (model == null)
                return;
            var nodes = JsonUtility.FromJson<Document>(TextOf(path, isBinary)).nodes;
            if (nodes == null || nodes.Length == 0 || nodes[0].extras?.uc_engine != "unity")
                return;
            var extrasByName = new Dictionary<string, Extras>();
            foreach (var node in nodes)
                extrasByName[node.name] = node.extras;

            var level = (GameObject)PrefabUtility.InstantiatePrefab(model);
            try
            {
                // glTFast names a lone root after the file, which may also be the name of a room.
                var isRootKept = level.transform.Find(nodes[0].name) != null;
                foreach (var part in level.GetComponentsInChildren<Transform>(true))
                {
                    Extras extras;
                    if (part == level.transform)
                        SetUp(level, isRootKept ? null : nodes[0].extras);
                    else if (extrasByName.TryGetValue(part.name, out extras))
                        SetUp(part.gameObject, extras);
                }
                GroupLods(level, extrasByName);
                PrefabUtility.SaveAsPrefabAsset(level, Path.ChangeExtension(path, Suffix));
            }
            finally
            {
                UnityEngine.Object.DestroyImmediate(level);
            }
        }

        static void GroupLods(GameObject level, Dictionary<string, Extras> extrasByName)
        {
            var groups = new Dictionary<Transform, SortedDictionary<int, List<Renderer>>>();
            foreach (var shown in level.GetComponentsInChildren<Renderer>(true))
            {
                Extras extras;
                if (!extrasByName.TryGetValue(shown.name, out extras) || extras == null
                    || extras.uc_lod_begin + extras.uc_lod_end == 0)
                    continue;
                // The full mesh is a sibling of the simpler ones, or else their parent.
                var isParent = extras.uc_lod == 0 && !shown.name.ToUpperInvariant().Contains("LOD");
                var holder = isParent ? shown.transform : shown.transform.parent;
                if (!groups.ContainsKey(holder))
                    groups[holder] = new SortedDictionary<int, List<Renderer>>();
                if (!groups[holder].ContainsKey(extras.uc_lod))
                    groups[holder][extras.uc_lod] = new List<Renderer>();
                groups[holder][extras.uc_lod].Add(shown);
                shown.transform.localScale = Vector3.one;
            }
            foreach (var group in groups)
            {
                var lods = new List<LOD>();
                foreach (var rank in group.Value)
                {
                    var isLast = lods.Count == group.Value.Count - 1;
                    lods.Add(new LOD(isLast ? 0 : FullMeshScreenHeight / (1 << lods.Count), rank.Value.ToArray()));
                }
                group.Key.gameObject.AddComponent<LODGroup>().SetLODs(lods.ToArray());
            }
        }

        /// <summary>The file has the number that URP needs. glTFast hands the other pipelines that too.</summary>
        static void SetUpLight(GameObject part, Extras extras)
        {
            // A light that has a direction hangs from a child.
            var light = part.GetComponentInChildren<Light>(true);
            if (light == null)
                return;
            light.shadows = extras.uc_shadows ? LightShadows.Soft : LightShadows.None;
            var pipeline = GraphicsSettings.currentRenderPipeline;
            if (pipeline == null)
            {
                // glTFast has divided by pi. A built-in lamp fades by its range, and not by the inverse square.
                var energy = light.intensity * Mathf.PI;
                light.intensity = light.type == LightType.Directional ? energy : Mathf.Sqrt(energy * Mathf.PI) / 2;
            }
            else if (pipeline.GetType().Name.StartsWith("HD"))
            {
                // It reads candelas and lux.
                light.intensity *= Mathf.PI;
            }
        }

        static string TextOf(string path, bool isBinary)
        {
            var bytes = File.ReadAllBytes(path);
            return isBinary
                ? Encoding.UTF8.GetString(bytes, GlbTextOffset, BitConverter.ToInt32(bytes, GlbLengthOffset))
                : Encoding.UTF8.GetString(bytes);
        }

        static void SetUp(GameObject part, Extras extras)
        {
            if (extras == null)
                return;
            var filter = part.GetComponent<MeshFilter>();
            var isTrigger = extras.uc_kind == "trigger";
            if (filter != null && (isTrigger || extras.uc_kind == "collider"))
            {
                var collider = part.AddComponent<MeshCollider>();
                collider.sharedMesh = filter.sharedMesh;
                // Only a convex collider can be a trigger.
                collider.convex = isTrigger;
                collider.isTrigger = isTrigger;
                part.GetComponent<MeshRenderer>().enabled = false;
            }
            if (extras.uc_kind == "light")
                SetUpLight(part, extras);
            if (extras.uc_lightmap_size > 0)
                GameObjectUtility.SetStaticEditorFlags(part, StaticEditorFlags.ContributeGI);
            if (!string.IsNullOrEmpty(extras.uc_json))
            {
                var marker = part.AddComponent<UndercroftMarker>();
                marker.kind = extras.uc_kind;
                marker.room = extras.uc_room;
                marker.json = extras.uc_json;
            }
        }
    }
}
